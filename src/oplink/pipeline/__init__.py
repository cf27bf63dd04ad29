"""The order of the steps for each job."""
