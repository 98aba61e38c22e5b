import workbench
from workbench.engine.base.progress import Progress
from workbench.engine.model.contributions import explain_all, explained
from workbench.engine.model.predictions import Predictions


def test_a_taggers_answers_are_explained_alike_whether_or_not_they_came_in_batches():
    model = workbench.train(workbench.read("sample:names"), epochs=1)
    texts = ["We met [[Anna]] today", "", "They flew to [[Rome]]", "Nobody came"]

    def reasons(found):
        return list(map(explained, explain_all(found, Progress()), found.labels))

    whole = model.apply(texts, Progress())
    joined = Predictions.joined([model.apply(some, Progress()) for some in (texts[:2], texts[2:])])
    assert joined.marked.tolist() == whole.marked.tolist()
    assert reasons(joined) == reasons(whole)
