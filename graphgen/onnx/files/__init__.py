"""Reading and writing cases, in every form that the command line accepts."""
