"""A whole ranker: the learner at its caution, with its baseline and its shortlists."""

from dataclasses import replace

from posetra.numerics.blas import single_blas
from posetra.ranking.baseline import Baseline
from posetra.ranking.caution import Caution
from posetra.ranking.model import Model
from posetra.ranking.picker_training import PickerTraining
from posetra.ranking.picks.picker import Wish
from posetra.ranking.settings import Settings
from posetra.ranking.shortlist import cover_notices
from posetra.ranking.training import Training
from posetra.runtime import progress
from posetra.tables.rankings import Rankings


def fit_ranker(rankings: Rankings, settings: Settings) -> Model:
    """The model that the settings ask for, with its held-out figures in the summary."""
    wish = Wish(settings.pick, settings.cover)
    wish.check(len(rankings.labels))
    with single_blas():
        with progress("Fitting the ranker"):
            training = Training(rankings.with_sorted_labels(), settings)
        asked = Caution(settings.beta, settings.max_error)
        with progress("Checking it on held-out rows"):
            model = training.model(asked, estimate=settings.beta is None)
        model = replace(model, baseline=Baseline.of(training.rows))
        if not settings.wants_shortlist:
            return model
        with progress("Learning the shortlists"):
            fit = PickerTraining(training)
            facts = wish._asdict() | {"score": fit.picker.score_name} | fit.estimates(wish)
        origin = model.origin.noting(*fit.notices, *cover_notices(fit.picker, wish))
        return replace(model, picker=fit.picker, summary=model.summary | facts, origin=origin)
