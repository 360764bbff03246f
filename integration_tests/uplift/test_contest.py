"""Who wins the contest for the probability model, and what then ships."""

import json
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace
from typing import get_args

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import bernoulli

from nextbest import UserError
from nextbest.settings import ProbabilityModel
from nextbest.uplift import UpliftModel, fit
from nextbest.uplift import contest as rules
from nextbest.uplift.contest import contest, with_entrant, with_winner
from nextbest.uplift.entrants import LEAST_GAIN, entrant

LEARNER = "s_learner"


@pytest.fixture(scope="module")
def split(sample_of):
    """Earlier and held-out rows. Buying follows the parity of three features, which the built-in trees cannot see."""
    rng = np.random.default_rng(0)
    switches, treated = rng.integers(2, size=(3, 6000)), rng.random(6000) < 0.5
    bought = rng.random(6000) < 0.15 + 0.4 * (switches.sum(axis=0) % 2) + 0.2 * treated
    sample = sample_of({f"switch_{j}": 1.0 * values for j, values in enumerate(switches)}, treated, bought)
    return sample.take(np.arange(6000) < 4000), sample.take(np.arange(6000) >= 4000)


@pytest.fixture(scope="module")
def built_in(split):
    """A model that knows the effect and nothing else, so that an entrant's gain can be planted exactly."""
    return replace(fit(split[0], "constant"), encodings=fit(split[0], LEARNER).encodings)


@pytest.fixture
def plant(monkeypatch, built_in):
    """Put in an entrant's place one that needs no extra, and claims this much of the parity's effect."""
    monkeypatch.setattr(rules, "fit", lambda *_: built_in)

    def load(stored):
        return lambda inputs: 0.35 + 0.2 * inputs[:, -1] + stored["swing"] * ((inputs[:, :3] - 1).sum(axis=1) % 2 - 0.5)

    def put(name, swing, calibrate=False):
        if not calibrate:
            monkeypatch.setattr(rules, "through_curve", lambda part, *_: part)
        planted = SimpleNamespace(fit=lambda *_: {"swing": swing}, load=load)
        monkeypatch.setitem(sys.modules, f"nextbest.uplift.entrants.{name}", planted)

    return put


def chances(model, sample):
    predicted = model.predict(sample.features)
    return predicted["outcome_if_control"] + sample.treated * predicted["uplift"]


def log_loss(outcome, chance):
    return -bernoulli.logpmf(outcome, chance).mean()


def swing_that_gains(gain, built_in, sample):
    parity = np.sum(sample.features.columns, axis=0) % 2 - 0.5
    chance = chances(built_in, sample)
    wanted = (1 - gain) * log_loss(sample.outcome, chance)
    return brentq(lambda swing: log_loss(sample.outcome, chance + swing * parity) - wanted, -0.2, 0.4)


@pytest.mark.parametrize(
    ("gains", "winner"),
    [
        ({"xgboost": 0.01}, "xgboost"),
        ({"xgboost": -0.01}, "built_in"),
        ({"tabnet": 0.01, "ft_transformer": 0.017}, "built_in"),
        ({"tabnet": 0.023, "ft_transformer": -0.05}, "tabnet"),
        ({"xgboost": 0.005, "ft_transformer": 0.015}, "xgboost"),
        ({"xgboost": 0.03, "tabnet": 0.04, "ft_transformer": 0.05}, "ft_transformer"),
    ],
)
def test_xgboost_must_be_better_and_a_deep_model_two_percent_better(split, built_in, plant, gains, winner):
    for name, gain in gains.items():
        plant(name, swing_that_gains(gain, built_in, split[1]))
    results = contest(*split, LEARNER, list(gains))
    assert {row.entrant: row.gain for row in results} == pytest.approx({"built_in": 0} | gains, abs=0.002)
    assert [row.entrant for row in results if row.shipped] == [winner]
    assert (with_winner(built_in, split[0], results).outputs == built_in.outputs) == (winner == "built_in")


def test_the_interval_is_a_paired_bootstraps_and_copied_rows_do_not_narrow_it(split, built_in, plant):
    earlier, held_out = split
    plant("xgboost", 0.2)
    result = contest(earlier, held_out, LEARNER, ["xgboost"])[1]
    models = built_in, with_entrant(built_in, earlier, "xgboost")
    base, own = (-np.log(np.abs(1 - held_out.outcome - chances(model, held_out))) for model in models)
    draws = np.random.default_rng(0).integers(len(base), size=(1000, len(base)))
    interval = np.quantile(1 - own[draws].sum(axis=1) / base[draws].sum(axis=1), [0.025, 0.975])
    assert (result.gain_low, result.gain_high) == pytest.approx(interval, abs=0.001)
    twice = np.repeat(np.arange(len(base)), 2)
    arrays = {name: getattr(held_out, name)[twice] for name in ("treated", "outcome", "probability", "household")}
    copied = replace(held_out, features=held_out.features.take(twice), **arrays)
    assert contest(earlier, copied, LEARNER, ["xgboost"])[1].gain_low == pytest.approx(result.gain_low)


def test_a_timid_entrant_is_calibrated_before_it_is_judged(split, plant):
    plant("tabnet", 0.02, calibrate=True)  # As it stands, it gains about 1%.
    assert contest(*split, LEARNER, ["tabnet"])[1].gain > 0.05


@pytest.mark.parametrize("swing", [0.4, 0.9])
def test_the_winner_is_stored_and_leaves_the_uplift_alone_even_at_the_bounds(split, built_in, plant, swing):
    plant("tabnet", 0.4)
    results = contest(*split, LEARNER, ["tabnet"])
    plant("tabnet", swing)
    restored = UpliftModel.from_json(with_winner(built_in, split[0], results).to_json())
    assert restored.contest == results
    predicted, before = (model.predict(split[1].features) for model in (restored, built_in))
    control, treated = predicted["outcome_if_control"], predicted["outcome_if_treated"]
    np.testing.assert_array_equal(predicted["uplift"], before["uplift"])
    np.testing.assert_allclose(treated - control, before["uplift"])
    assert 0 < control.min() < 0.2 < 0.7 < treated.max() < 1


def test_amounts_and_small_samples_have_no_contest(split, plant):
    plant("xgboost", 0.4)
    earlier, held_out = split
    assert contest(replace(earlier, is_amount=True), held_out, LEARNER, ["xgboost"]) == []
    assert contest(earlier.take(np.arange(4000) < 60), held_out, LEARNER, ["xgboost"]) == []
    assert contest(earlier, held_out.take(np.arange(2000) < 10), LEARNER, ["xgboost"]) == []


def test_a_missing_extra_names_the_command(split, monkeypatch):
    monkeypatch.setitem(sys.modules, "rtdl_revisiting_models", None)
    monkeypatch.delitem(sys.modules, "nextbest.uplift.entrants.ft_transformer", raising=False)
    with pytest.raises(UserError, match=r"pip install 'nextbest\[ft-transformer\]'"):
        contest(*split, LEARNER, ["ft_transformer"])


def test_no_entrant_is_imported_unasked():
    code = "import sys, json, nextbest.nodes.training; print(json.dumps(list(sys.modules)))"
    modules = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert not [name for name in modules if name in ("torch", "xgboost") or ".entrants." in name]


def test_every_setting_has_a_rule():
    assert set(get_args(ProbabilityModel)) == set(LEAST_GAIN)


@pytest.mark.parametrize("name", LEAST_GAIN)
def test_a_real_entrant_learns_repeats_itself_and_survives_storage(campaign, name):
    try:
        entrant(name)
    except UserError:
        pytest.skip(f"{name} is an optional extra")
    sample, _ = campaign(3000)
    model = fit(sample, LEARNER)
    shipped = with_entrant(model, sample, name)
    assert with_entrant(model, sample, name).to_json() == shipped.to_json()
    control = shipped.predict(sample.features)["outcome_if_control"]
    assert np.corrcoef(control, np.tanh(sample.features["loyal"]))[0, 1] > 0.6
    some = np.arange(2999, 0, -7)
    restored = UpliftModel.from_json(shipped.to_json()).predict(sample.features.take(some))
    np.testing.assert_array_equal(restored["outcome_if_control"], control[some])
