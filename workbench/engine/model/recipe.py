"""Everything that, with a corpus, determines a run."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.options import Configurable, Option, show_value
from workbench.engine.corpus.corpus import Corpus
from workbench.engine.corpus.from_python import as_list
from workbench.engine.corpus.splitting.splits import Protocol
from workbench.engine.features.defaults import default_templates, tagger_templates
from workbench.engine.features.preprocessor import Preprocessor, RawText
from workbench.engine.features.settings import FeatureOptions, FeatureSettings
from workbench.engine.features.space import FeatureSpace
from workbench.engine.features.targeted_texts import TargetedTexts
from workbench.engine.features.templates import TEMPLATES
from workbench.engine.features.templates.base import Template
from workbench.engine.features.token_sequences import TokenSequences
from workbench.engine.features.weighting import WEIGHTINGS
from workbench.engine.learners import LEARNERS
from workbench.engine.learners.base import Learner, Reads
from workbench.engine.model import template_files
from workbench.engine.model.decision import Decision, classes_named

DEFAULT_LEARNER, DEFAULT_TAGGER = "svm", "crf"
_PREPROCESSORS: dict[Reads, type[Preprocessor]] = {
    "features": FeatureSpace,
    "tokens": TokenSequences,
    "text": RawText,
    "targeted text": TargetedTexts,
}
# What a learner reads in place of the templates, as it is named to the user.
INPUT_NAMES = {"tokens": "the words in order", "text": "the raw text", "targeted text": "the raw text"}
SEED = Option(
    "seed",
    "int",
    0,
    "The starting point for random draws: which texts form the validation set or the parts of "
    "cross-validation, and how they are shuffled. The same seed always gives the same result.",
    "Seed",
    low=0,
    high=2**31 - 1,
)
# The recipe's attributes whose options are set by bare name, each with its key in JSON.
_SECTIONS = {
    "learner": "learner_options",
    "options": "feature_options",
    "protocol": "protocol",
    "decision": "decision",
}


@dataclass(frozen=True)
class Recipe:
    templates: tuple[Template, ...]
    learner: Learner
    weighting: str
    options: FeatureOptions = field(default_factory=FeatureOptions)
    protocol: Protocol = field(default_factory=Protocol)
    decision: Decision = field(default_factory=Decision)
    seed: int = 0
    # Beside the default tagger, the defaults for a learner that labels each token on its own.
    token_by_token: "Recipe | None" = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        by_name = {template.name: template for template in self.templates}
        object.__setattr__(self, "templates", tuple(by_name[name] for name in TEMPLATES.in_order(by_name)))
        object.__setattr__(self, "weighting", WEIGHTINGS[self.weighting].name)
        object.__setattr__(self, "seed", SEED.parse(self.seed))

    @classmethod
    def default(cls, corpus: Corpus) -> "Recipe":
        learner = LEARNERS[DEFAULT_LEARNER]()
        usual = cls(
            default_templates(corpus),
            learner,
            learner.default_weighting,
            decision=Decision(order=corpus.order),
        )
        if not corpus.has_sequences or corpus.order:
            return usual
        tagger = LEARNERS[DEFAULT_TAGGER]()
        return cls(tagger_templates(corpus), tagger, tagger.default_weighting, token_by_token=usual)

    @property
    def features(self) -> FeatureSettings:
        """A learner that reads tokens or text takes only the options, such as the cleaning."""
        if not self.learner.uses_templates:
            return FeatureSettings((), "count", self.options)
        return FeatureSettings(self.templates, self.weighting, self.options, self.learner.reads_codebook)

    @property
    def preprocessor(self) -> type[Preprocessor]:
        return _PREPROCESSORS[self.learner.reads]

    @property
    def template_names(self) -> list[str]:
        return [template.name for template in self.templates]

    def template(self, name: str) -> Template | None:
        return next((template for template in self.templates if template.name == name), None)

    def with_templates(self, templates: Iterable[str | Template]) -> "Recipe":
        """Exactly these templates. One given by name keeps the options that it has here."""
        chosen = [
            each if isinstance(each, Template) else self.template(each) or TEMPLATES[str(each)]()
            for each in as_list(templates, "templates")
        ]
        return replace(self, templates=tuple(chosen))

    def with_file_templates(self, kinds: Sequence[type[Template]], *, add: bool) -> "Recipe":
        """With a file's templates in place of their earlier versions, whose options they keep if they can.

        One that has been renamed is replaced too. With `add`, they go in even if none was there.
        """
        fresh, paths = {kind.name: kind() for kind in kinds}, {kind.file.path for kind in kinds if kind.file}
        old = [
            each for each in self.templates if each.name in fresh or (each.file and each.file.path in paths)
        ]
        for each in (each for each in old if each.name in fresh):
            changed = {
                name: value
                for name, value in each.values().items()
                if name not in each.options() or value != each.options()[name].default
            }
            with contextlib.suppress(WorkbenchError):
                fresh[each.name] = fresh[each.name].with_values(changed)
        named = [fresh[each.name] for each in old if each.name in fresh]
        chosen = named or (list(fresh.values()) if old or add else [])
        return self.with_templates([*(each for each in self.templates if each not in old), *chosen])

    def without(self, name: str) -> "Recipe":
        return self.with_templates(template for template in self.templates if template.name != name)

    def with_learner(self, learner: str | Learner) -> "Recipe":
        """With another learner. The weighting becomes its usual one, unless the user had chosen one.

        A threshold suits one learner's scores, so it is not carried over.
        """
        if not isinstance(learner, Learner):
            learner = self.learner if learner == self.learner.name else LEARNERS[str(learner)]()
        follows = self.weighting == self.learner.default_weighting
        same = learner.name == self.learner.name
        return replace(
            self,
            learner=learner,
            weighting=learner.default_weighting if follows else self.weighting,
            decision=self.decision if same else replace(self.decision, threshold=None, thresholds=()),
        )

    def without_cost(self, corpus: Corpus) -> "Recipe":
        """For work that trains again and again. A costly learner gives way to the corpus's default one."""
        if not self.learner.costly:
            return self
        default = Recipe.default(corpus)
        return self.with_learner(default.learner).with_templates(self.templates or default.templates)

    def with_settings(self, settings: Mapping[str, Any]) -> "Recipe":
        """Set options by their typed names: "C", "min-count" or "TEMPLATE.option"."""
        by_owner: dict[Configurable, dict[str, Any]] = {}
        for key, value in settings.items():
            owner, found = self.find_option(key)
            by_owner.setdefault(owner, {})[found.name] = value

        def changed(owner: Any) -> Any:
            return owner.with_values(by_owner[owner]) if owner in by_owner else owner

        sections = {section: changed(getattr(self, section)) for section in _SECTIONS}
        return replace(self, templates=tuple(map(changed, self.templates)), **sections)

    def find_option(self, key: str) -> tuple[Configurable, Option]:
        prefix, dot, name = key.replace("_", "-").rpartition(".")
        if dot:
            template = self.template(TEMPLATES[prefix].name)
            if template is None:
                raise WorkbenchError(
                    f'"{key}" is an option of {prefix}, which is off. Add it to the templates.'
                )
            return template, template.option_named(name)
        owners: list[Configurable] = [getattr(self, section) for section in _SECTIONS]
        for owner in owners:
            if name in owner.options():
                return owner, owner.options()[name]
        known = ", ".join(each for owner in owners for each in owner.options())
        raise WorkbenchError(
            f'There is no option "{key}" with {self.learner.name}. Choose from: {known}, or TEMPLATE.option.'
        )

    def settings(self, since: "Recipe | None" = None) -> dict[str, Any]:
        """The options that differ from their defaults, or from `since`, by the names of `with_settings`."""
        old = since._every_option() if since else {}
        return {
            key: value
            for key, (value, default) in self._every_option().items()
            if value != old.get(key, (default,))[0]
        }

    def _every_option(self) -> dict[str, tuple[Any, Any]]:
        owners = [("", getattr(self, section)) for section in _SECTIONS]
        owners += [(f"{template.name}.", template) for template in self.templates]
        return {
            prefix + name: (getattr(owner, each.field), each.default)
            for prefix, owner in owners
            for name, each in owner.options().items()
        }

    def changes_from(self, earlier: "Recipe") -> list[str]:
        """What differs, in a few words each, such as "+ bigrams" and "C = 2"."""
        now, before = self.template_names, earlier.template_names
        changes = [self.learner.title] if self.learner.name != earlier.learner.name else []
        for sign, these, those in (("+", now, before), ("−", before, now)):
            if names := [name for name in these if name not in those]:
                changes.append(f"{sign} {', '.join(names)}")
        if self.weighting != earlier.weighting and self.learner.uses_templates:
            changes.append(f"{self.weighting} weighting")
        old = earlier.with_learner(self.learner.name)._every_option()
        for key, (value, default) in self._every_option().items():
            if value != old.get(key, (default,))[0]:
                changes.append(f"{key} = {_briefly(value)}")
        return changes + ([f"seed = {self.seed}"] if self.seed != earlier.seed else [])

    def describe(self) -> str:
        options = "".join(f"; {key} = {_briefly(value)}" for key, value in self.settings().items())
        features = INPUT_NAMES.get(self.learner.reads) or ", ".join(self.template_names)
        return f"{self.learner.title} on {features}{options}"

    def describe_briefly(self) -> str:
        """For a narrow column, such as "svm on 5 templates"."""
        names = self.template_names
        features = ", ".join(names) if len(names) < 3 else f"{len(names)} templates"
        return f"{self.learner.name} on {INPUT_NAMES.get(self.learner.reads, features)}"

    def to_json(self) -> dict[str, Any]:
        """Every value resolved, so that later defaults cannot change what a saved recipe means."""

        def plain(owner: Configurable) -> dict[str, Any]:
            return {
                name: list(value) if isinstance(value, tuple) else value
                for name, value in owner.values().items()
            }

        return {
            "learner": self.learner.name,
            "templates": self.template_names,
            "weighting": self.weighting,
            "seed": self.seed,
            **{key: plain(getattr(self, section)) for section, key in _SECTIONS.items()},
            "template_options": {template.name: plain(template) for template in self.templates},
            "template_versions": {template.name: template.version for template in self.templates},
            **template_files.saved_files(self.templates),
        }

    @classmethod
    def from_json(cls, saved: Any) -> "Recipe":
        """Only "templates" is required; whatever else is left out takes its default.

        But near copies are kept together, bare words banned and the second tokeniser used only if the
        recipe says so: one from before those keeps its split and its features.
        """
        try:
            return cls._from_json(saved)
        except (AttributeError, KeyError, TypeError) as error:
            raise WorkbenchError(
                'This is not a recipe. Give the "recipe" object that `workbench train --json` prints.'
            ) from error

    @classmethod
    def _from_json(cls, saved: Mapping[str, Any]) -> "Recipe":
        templates = []
        for name in saved["templates"]:
            template_files.check_file(saved, name)
            kind, version = TEMPLATES[name], saved.get("template_versions", {}).get(name, 1)
            if version > kind.version:
                raise WorkbenchError(
                    f"The {name} template was saved by a newer Workbench. Upgrade to use it."
                )
            earlier = dict(kind.earlier_defaults) | (
                {"version": version} if "version" in kind.options() else {}
            )
            templates.append(kind().with_values(earlier | saved.get("template_options", {}).get(name, {})))
        learner = LEARNERS[saved.get("learner", DEFAULT_LEARNER)]()
        bare = cls(tuple(templates), learner, saved.get("weighting", learner.default_weighting))
        if unknown := sorted(saved.keys() - bare.to_json().keys() - {template_files.KEY}):
            raise WorkbenchError(
                f'A recipe has no key "{unknown[0]}". Choose from: {", ".join(bare.to_json())}.'
            )
        bare = replace(
            bare, protocol=Protocol(near_copies=False), options=FeatureOptions(ban_words=False, tokeniser=1)
        )
        sections = {
            name: getattr(bare, name).with_values(saved.get(key, {})) for name, key in _SECTIONS.items()
        }
        return replace(bare, seed=saved.get("seed", 0), **sections)


def _briefly(value: Any) -> str:
    text = f"{value:.3g}" if isinstance(value, float) else show_value(value).replace("\n", ", ") or "none"
    return text if len(text) <= 40 else f"{text[:39]}…"


def build_recipe(
    base: Recipe,
    *,
    learner: str | None = None,
    templates: Iterable[str | Template] | str | None = None,
    weighting: str | None = None,
    seed: int | None = None,
    split: str | Iterable[int] | None = None,
    settings: Mapping[str, Any] | None = None,
    own: Sequence[type[Template]] = (),
    classes: Sequence[str] = (),
) -> Recipe:
    """Apply the choices that the command line and the Python API share.

    The user's `own` templates are all added, unless the recipe names some of them. The corpus's `classes`
    tell the commas within their names from those between them.
    """
    if base.token_by_token and learner and not LEARNERS[learner].tags_sentences:
        base = base.token_by_token
    base = replace(base, token_by_token=None)
    recipe = base if learner is None else base.with_learner(learner)
    if templates is not None:
        recipe = recipe.with_templates(template_names(templates) if isinstance(templates, str) else templates)
    recipe = recipe.with_file_templates(own, add=True)
    recipe = replace(
        recipe, weighting=weighting or recipe.weighting, seed=recipe.seed if seed is None else seed
    )
    if split is not None:
        recipe = recipe.with_settings({"protocol": "hold-out", "shares": _shares(split)})
    if settings and isinstance(order := settings.get("order"), str):
        settings = {**settings, "order": classes_named(order, classes) or order}
    return recipe.with_settings(settings or {})


def _shares(split: str | Iterable[int]) -> str:
    listed = (
        "/".join(map(str, split)) if isinstance(split, Iterable) and not isinstance(split, str) else split
    )
    if not re.fullmatch(r"\s*\d+\s*([/,]\s*\d+\s*)*", str(listed)):
        raise WorkbenchError(
            f'"{listed}" is not a valid split. Give whole percentages for the training, validation and '
            "test sets, such as 70/15/15."
        )
    return str(listed).replace("/", ",")


def template_names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",") if name.strip()]
