"""The replay page. `page.py` assembles it, and in the browser it starts at `main.js`."""
