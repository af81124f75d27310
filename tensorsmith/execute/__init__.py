"""Taking one test to a verdict, and asking what other builds and compilers say of it."""
