"""The learners that suit each kind of data."""

from workbench.engine.learners import LEARNERS, learners_for

ON_POINTS = [each.name for each in learners_for(None)]
# A costly learner has tests of its own.
QUICK = [each.name for each in LEARNERS if not each.costly]
ON_TEXTS = [name for name in QUICK if not (LEARNERS[name].tags_sentences or LEARNERS[name].reads_codebook)]
