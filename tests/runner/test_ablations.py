import pytest
from runner.tiny import TINY, plan_of, write_suite

from gcbench.engine.jobs import Stage
from gcbench.errors import InputError
from gcbench.suite.file import load_suite
from gcbench.suite.plan import Choices
from gcbench.suite.sweep import Axis, plan_sweep

SPANS = "  - {name: qrl, label: QRL, vary: {span: [1, 2, 4]}}\n"


def test_each_value_is_a_row_on_the_reported_seeds_and_episodes(tmp_path):
    plan = plan_of(write_suite(tmp_path, SPANS))
    assert [(job.method, job.params["span"], job.seed, job.protocol.split) for job in plan.evaluations] == [
        (f"qrl (span={span})", span, 0, "report") for span in (1, 2, 4)
    ]
    assert [(row.naming.method, row.naming.ablation, row.naming.varied) for row in plan.rows] == [
        ("QRL", "qrl", {"span": span}) for span in (1, 2, 4)
    ]


def test_rows_share_the_stages_that_a_varied_param_does_not_touch(tmp_path):
    def stages(*methods):
        jobs = plan_of(write_suite(tmp_path, *methods)).jobs
        return [job.code.module.rpartition(".")[2] for job in jobs if isinstance(job, Stage)]

    assert stages("  - {name: qrl, vary: {rollout: {steps: [5, 6]}}}\n") == ["qrl", "world", *["rollout"] * 2]
    plain = "  - {name: plain, algo: qrl, params: {span: 2}}\n"
    assert sorted(stages(SPANS, plain)) == [*["qrl"] * 3, *["rollout"] * 3, "world"]


def test_several_params_make_a_grid_and_either_name_selects(tmp_path):
    path = write_suite(
        tmp_path, "  - {name: gcbc, vary: {lr: [1e-3, 2e-3], anneal: [true, false]}}\n  - random\n"
    )
    jobs = plan_of(path, methods=["gcbc"]).evaluations
    assert [(job.params["lr"], job.params["anneal"]) for job in jobs] == [
        (lr, anneal) for lr in (1e-3, 2e-3) for anneal in (True, False)
    ]
    assert [job.id for job in plan_of(path, methods=["gcbc (lr=0.002, anneal=true)"]).evaluations] == [
        jobs[2].id
    ]


def test_shared_params_give_way_and_overrides_reach_every_row(tmp_path):
    text = TINY.replace("horizon: 80", "horizon: 80, params: {span: 8}, overrides: {qrl: {width: 24}}")
    jobs = plan_of(write_suite(tmp_path, SPANS, text=text)).evaluations
    assert [(job.params["span"], job.params["width"]) for job in jobs] == [(1, 24), (2, 24), (4, 24)]


def test_a_new_label_needs_no_new_result(tmp_path):
    before = [job.id for job in plan_of(write_suite(tmp_path, SPANS)).jobs]
    assert [job.id for job in plan_of(write_suite(tmp_path, SPANS.replace("QRL", "Ours"))).jobs] == before


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("{name: qrl, vary: {span: 2}}", r"suite.yaml:8: methods\[1\].vary.span: expected a list"),
        ("{name: qrl, vary: {span: []}}", "expected a list"),
        ("{name: qrl, vary: {spam: [1]}}", r"methods\[1\].vary.spam: unknown param"),
        ("{name: qrl, vary: {span: [1, -1]}}", r"methods\[1\].vary.span: .*got -1"),
        ("{name: qrl, vary: {span: [1, 1.0]}}", "two rows would be called"),
        ("{name: qrl, params: {span: 3}, vary: {span: [1]}}", "params.span: qrl takes span from its `vary`"),
        (f"{{name: qrl, vary: {{span: {[*range(40)]}, width: {[*range(40)]}}}}}", "1,600 rows"),
    ],
)
def test_mistakes_are_reported_with_their_place(tmp_path, method, message):
    with pytest.raises(InputError, match=message):
        plan_of(write_suite(tmp_path, "  - {name: gcbc, vary: {lr: [1, 2, 3]}}\n", f"  - {method}\n"))


def test_the_command_line_cannot_make_a_rows_name_untrue(tmp_path):
    with pytest.raises(InputError, match="--set span: qrl takes span from its `vary`"):
        plan_of(write_suite(tmp_path, SPANS), params={"span": 3})


def test_a_sweep_tunes_each_row(tmp_path):
    suite = load_suite(write_suite(tmp_path, SPANS))
    sweep = plan_sweep(suite, Choices(), [Axis.parse("qrl:lr=1,2")], None, 0)
    assert [base for base, _ in sweep.choices.trials.values()] == [
        f"qrl (span={n})" for n in (1, 1, 2, 2, 4, 4)
    ]


def test_only_a_papers_own_losses_and_actor_count_as_published(tmp_path):
    methods = ["qrl-published", "{name: lent, algo: qrl-published, policy: rollout}", "qrl", "gcbc", "random"]
    jobs = plan_of(write_suite(tmp_path, *(f"  - {method}\n" for method in methods))).evaluations
    assert [job.method for job in jobs if job.as_published] == ["qrl-published"]
