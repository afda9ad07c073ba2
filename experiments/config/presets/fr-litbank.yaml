# The agent on long French texts, with gold mentions.
base: openboek
data:
  name: fr-litbank
