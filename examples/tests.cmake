# The examples check their own results.
