"""The learners that suit each kind of data."""

from workbench.engine.learners import LEARNERS, learners_for

ON_POINTS = [each.name for each in learners_for(None)]
ON_TEXTS = [each.name for each in LEARNERS if not (each.tags_sentences or each.reads_codebook)]
