"""A campaign as one HTML file, and the plots that `bench` shares with it."""
