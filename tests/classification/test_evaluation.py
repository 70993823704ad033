import re
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from outcrop.classification.copies import with_near_copies
from outcrop.classification.evaluation.classification import evaluate_classifier
from outcrop.classification.evaluation.metrics import confusion, overall_scores
from outcrop.classification.evaluation.report import render_report
from outcrop.classification.evaluation.retrieval import evaluate_retrieval
from outcrop.classification.evaluation.significance import compare
from outcrop.classification.evaluation.trials import make_plan
from outcrop.classification.learning.folds import inner_folds, linked, splits, stratified_folds, thinned
from outcrop.errors import InvalidArgument
from outcrop.vectors import merged
from tests.classification.synthetic import blobs, examples_of
from tests.support import as_file, picture

quick = settings(derandomize=True, deadline=None, max_examples=50)
pairs = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)), min_size=2, max_size=40)


def one_hot(labels, classes=10):
    return np.eye(classes, dtype=bool)[list(labels)]


@quick
@given(pairs, st.integers(2, 6))
def test_folds_keep_groups_whole_and_inner_ones_lose_no_class(rows, count):
    labels, groups = np.array(rows).T
    targets = one_hot(np.unique(labels, return_inverse=True)[1], len(set(labels)))
    folds = stratified_folds(targets, groups, count, 0)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert len(set(folds)) == min(count, len(set(groups)))
    for training, _ in splits(inner_folds(targets, groups, count, 0)):
        assert targets[training].any(axis=0).all()


def test_folds_are_stratified_and_follow_the_seed():
    targets = one_hot([0] * 100 + [1] * 10 + [2] * 5, 3)
    folds = stratified_folds(targets, np.arange(115), 5, 0)
    assert all(targets[test].sum(axis=0).tolist() == [20, 2, 1] for _, test in splits(folds))
    assert (folds != stratified_folds(targets, np.arange(115), 5, 1)).any()


def test_groups_and_duplicates_link_through_each_other():
    assert linked(5, ["s", "s", "", "", "t"], [b"1", b"2", b"2", b"3", b"4"]).tolist() == [0, 0, 0, 1, 2]


@pytest.mark.parametrize("count", [100, 6000])
def test_near_copies_are_grouped_only_if_their_pictures_agree(count):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(count, 32)).astype("f4")
    vectors[20:40] = vectors[:20] + random.normal(0, 0.05, (20, 32))
    seeds = [*range(20), *range(19), 99]
    groups = with_near_copies(
        vectors, np.arange(count), lambda rows: [as_file(picture(seeds[r] if r < 40 else r), "JPEG") for r in rows]
    )
    assert (groups[:20] == groups[20:40]).tolist() == [True] * 19 + [False]


def test_thinning_spares_rare_classes():
    targets = one_hot([0] * 500 + [1] * 60 + [2] * 4, 3)
    assert targets[thinned(targets, 104, 0)].sum(axis=0).tolist() == [50, 50, 4]


@quick
@given(pairs)
def test_scores_equal_scikit_learn(rows):
    truth, guess = np.array(rows).T
    scores = overall_scores(one_hot(truth), one_hot(guess))
    assert scores["accuracy"] == pytest.approx(metrics.accuracy_score(truth, guess))
    for average in "macro", "weighted":
        expected = metrics.precision_recall_fscore_support(truth, guess, average=average, zero_division=0)
        assert [scores[f"{average}_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(expected[:3])
    assert (confusion(one_hot(truth), one_hot(guess)) == metrics.confusion_matrix(truth, guess, labels=range(10))).all()


def test_friedman_equals_scipy_and_nemenyi_the_published_table():
    scores = np.random.default_rng(0).integers(0, 5, (4, 14)) + np.arange(4)[:, None]
    found, expected = compare(scores), stats.friedmanchisquare(*scores)
    assert (found.friedman_statistic, found.friedman_p) == pytest.approx(tuple(expected))
    assert found.critical_difference == pytest.approx(2.569 * np.sqrt(4 * 5 / (6 * 14)), abs=1e-3)
    apart = np.abs(found.mean_ranks[:, None] - found.mean_ranks) > found.critical_difference
    assert apart.any()
    assert ((found.nemenyi_p < 0.05) == apart).all()
    assert compare([[1, 1], [1, 1]]).friedman_p == 1


def test_near_copies_with_random_labels_score_chance_when_grouped():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 3)
    features = {"s": (random.normal(size=(60, 1, 30))[groups] + random.normal(0, 0.01, (180, 1, 30))).astype("f4")}
    labels = random.choice(["a", "b"], 60)[groups]
    grouped, leaky = (
        evaluate_classifier(lambda _: features, examples, make_plan(examples)).scores["accuracy"]
        for examples in (examples_of(labels, groups), examples_of(labels))
    )
    assert grouped < 0.68
    assert leaky > 0.9


@pytest.mark.parametrize("evaluate", [evaluate_classifier, evaluate_retrieval])
def test_a_space_is_fitted_on_each_folds_training_rows(evaluate):
    features, labels = blobs({"a": 10, "b": 10})
    examples, asked = examples_of(labels), []
    plan = make_plan(examples, folds=4, repeats=2)
    result = evaluate(lambda rows: asked.append(set(rows)) or features, examples, plan, "knn")
    assert asked == [set(range(20)) - set(trial.test) for trials in plan.rounds for trial in trials]
    assert len(result.part_scores[result.main_score]) == 8


def test_small_classes_are_named_and_still_scored():
    features, labels = blobs({"big": 20, "small": 3, "alone": 1})
    examples = examples_of(labels)
    plan = make_plan(examples)
    assert [note.rsplit(": ")[-1] for note in plan.notes] == ["alone.", "small."]
    result = evaluate_classifier(lambda _: features, examples, plan)
    assert result.class_scores["recall"].tolist() == [0, 1, 1]
    with pytest.raises(InvalidArgument, match="related images: b"):
        make_plan(examples_of("aabb", np.array([0, 1, 2, 2])))


def test_a_given_split_is_followed_without_its_leaks():
    examples = examples_of("aaaabbbb", np.array([0, 1, 2, 0, 3, 4, 5, 6]))
    split = ["train", " Train", "val", "test", "train", "train", "TEST", "test"]
    plan = make_plan(examples, split)
    ((trial,),) = plan.rounds
    assert (trial.training.tolist(), trial.test.tolist()) == ([1, 2, 4, 5], [3, 6, 7])
    assert "left out" in plan.notes[0]
    assert len(make_plan(examples, split, folds=3).rounds[0]) == 3
    for bad, message in (
        (["train"] * 8, "both train and test"),
        (["tset", *split[1:]], "'tset'"),
        (["", *split[1:]], "''"),
    ):
        with pytest.raises(InvalidArgument, match=message):
            make_plan(examples, bad)


def test_retrieval_equals_a_plain_loop():
    features, labels = blobs({"a": 20, "b": 16, "c": 12}, noise=2.5)
    labels, groups = np.array(labels), np.arange(48) // 2
    examples = examples_of(labels, groups)
    scores = evaluate_retrieval(lambda _: features, examples, make_plan(examples)).scores
    vectors, precision, average = merged(features["clip"]), [], []
    for query in range(48):
        others = groups != groups[query]
        relevant, similarity = labels[others] == labels[query], vectors[others] @ vectors[query]
        precision.append(relevant[np.argsort(-similarity)[:10]].mean())
        average.append(metrics.average_precision_score(relevant, similarity))
    assert scores["precision_at_10"] == pytest.approx(np.mean(precision))
    assert scores["mean_average_precision"] == pytest.approx(np.mean(average))


def test_classifying_the_query_first_helps_and_the_better_space_is_searched():
    features, labels = blobs({"a": 50, "b": 50, "c": 50}, noise=1.8)
    features = {"noise": np.random.default_rng(5).normal(size=(150, 1, 8)).astype("f4")} | features
    examples = examples_of(labels)
    plain, first = (evaluate_retrieval(lambda _: features, examples, make_plan(examples), c) for c in ("", "logistic"))
    assert set(plain.descriptions) == {"clip"}
    assert first.scores["precision_at_10"] > plain.scores["precision_at_10"] + 0.05


@pytest.mark.parametrize("evaluate", [evaluate_classifier, evaluate_retrieval])
def test_the_report_keeps_text_as_text_and_loads_nothing(evaluate):
    odd = '<b>sand & "silt"</b>'
    features, labels = blobs({odd: 12, "shale": 12}, noise=4)
    examples = examples_of(labels)
    plan = make_plan(examples)
    results = {f"{odd} {c}": evaluate(lambda _: features, examples, plan, c) for c in ("knn", "svm-linear")}
    comparison = compare([result.part_scores[result.main_score] for result in results.values()])
    page = render_report(odd, results, comparison, examples, plan, [odd], [odd] * 24, lambda rows: [b"x"] * len(rows))
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, attrs: tags.append((tag, dict(attrs))), texts.append
    parser.feed(page)
    assert odd in texts
    assert not {"b", "script", "link", "img"} & {tag for tag, _ in tags}
    assert set(re.findall(r"url\((\w+)", page)) == {"data"}
    shown = {attrs["class"].split()[1] for _, attrs in tags if attrs.get("role") == "img"}
    assert shown == set(re.findall(r"\.(p\d+) \{", page))
    assert "Friedman" in page
    assert ("False negatives" if evaluate is evaluate_classifier else "The worst query") in page
