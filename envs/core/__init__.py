"""The game as arrays. `games` and all that it imports hold no gold; the ledgers hold it all."""
