# The public names. `__init__.py` reads this list, and loads each on first use.
from .commands.audit.command import AuditResult as AuditResult, audit as audit
from .commands.compare.command import CompareResult as CompareResult, compare as compare
from .commands.compare.result import Doubt as Doubt, Step as Step
from .commands.discover.command import DiscoverResult as DiscoverResult, discover as discover
from .commands.drift.command import DriftResult as DriftResult, drift as drift
from .commands.estimate.command import EstimateResult as EstimateResult, estimate as estimate
from .commands.improve.command import ImproveResult as ImproveResult, improve as improve
from .commands.label.command import LabelResult as LabelResult, label as label
from .commands.overview.command import OverviewResult as OverviewResult, overview as overview
from .commands.plan.command import PlanResult as PlanResult, plan as plan
from .commands.probe.command import ProbeResult as ProbeResult, probe as probe
from .commands.rank.command import RankResult as RankResult, rank as rank
from .commands.rank.result import RankedSystem as RankedSystem
from .commands.run.command import RunResult as RunResult, run as run
from .commands.trend.command import TrendResult as TrendResult, trend as trend
from .commands.validate.command import ValidateResult as ValidateResult, validate as validate
from .core import (
    BiasReport as BiasReport,
    BiasResult as BiasResult,
    bootstrap_mean_ci as bootstrap_mean_ci,
    bootstrap_paired_delta_ci as bootstrap_paired_delta_ci,
    diagnose as diagnose,
    length_bias as length_bias,
    position_bias as position_bias,
    self_preference as self_preference,
    swap_and_judge as swap_and_judge,
)
from .deploy import Judgment as Judgment, debias as debias, load_judge as load_judge, panel as panel
from .model.errors import InputError as InputError, RunError as RunError
from .model.findings import Finding as Finding
from .model.results import Estimate as Estimate
from .probes.probe import Probe as Probe

__version__: str
