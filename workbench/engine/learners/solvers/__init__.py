"""The optimisers that learners call, each under the objective that it solves."""
