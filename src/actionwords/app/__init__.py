"""The labelling app: a local web server, and the page that it serves from the folder `static`."""
