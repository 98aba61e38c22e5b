"""The parts of Workbench that are installed only when they are wanted."""

# What each extra in pyproject.toml is for, in the words of the offer to install it.
EXTRAS = {
    "embeddings": "Pretrained models that know what words mean. They help most when you have few labels. "
    "The first model that you use is a further download of 90 MB.",
    "syntax": "spaCy and its English model, for the templates that use parts of speech and syntax.",
    "transformers": "PyTorch, for larger pretrained models. They are more accurate, and slower.",
    "llm": "The libraries that ask a language model on a server, and that keep its key. They bring no model, "
    "and send nothing until you agree.",
    "cluster": "Dask, which lets Workbench tune, compare and label on several computers at once.",
    "sklearn": "scikit-learn, to use Workbench as a TextClassifier in your own Python programs.",
}
