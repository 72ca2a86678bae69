"""What would settle an inconclusive comparison, down to the command."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from judgebias.commands.compare.result import LOWER_BAR, Cause, Grounds, Ruling, Scoring
from judgebias.commands.compare.words.figures import ScoreUnits, bar
from judgebias.model.grading import MOST_DRAWN
from judgebias.model.numbers import points, rounded
from judgebias.model.phrases import BOTH_ORDERS_FILE, MY_JUDGE
from judgebias.model.results import Needs
from judgebias.model.text import Blank, Command, Mention, Option, Text, fill, joined

Commands = Callable[[str], Command]
"""From a command's name to its line, with the user's files and reading options."""

_FIRST_BATCH = 50
_SMALL_ARM = 0.25  # Of all answers. One draw from both arms would give it as few of the labels.
JUDGE_ALL = "judge every pair in the same way, or a random sample of them"
_OWN_LIMIT = (
    "Use a judge from another maker. Or measure the favour with {1} and human labels, and give "
    "its size as {0}."
)
_FIXED: dict[Cause, str] = {
    "separate_judges": "Have one judge, from neither system's maker, score both systems' answers.",
    "second_order_chosen": f"{JUDGE_ALL.capitalize()}.",
    "pairs_chosen": f"{JUDGE_ALL.capitalize()}.",
    "unanswered": "Score both systems on every item, and give a missing answer the lowest score.",
    "uneven_items": "Give every item the same number of pairs, such as its first ones.",
    "unshared": fill(
        "If they answered different items on purpose, add {}.", Option("unpaired", True)
    ),
    "own": fill(_OWN_LIMIT, Option("own_limit"), Mention("audit")),
}


@dataclass(frozen=True)
class Advice:
    grounds: Grounds
    ruling: Ruling
    judge: str
    command: Commands
    has_labelled_step: bool

    @property
    def ways(self) -> tuple[str, ...]:
        ruling = self.ruling
        if ruling.decision != "inconclusive" or ruling.basis == "absent_step":
            return ()
        if ruling.basis == "nothing":
            return (self._remedy("failures"),)
        if self._doubted("unshared"):
            return (self._remedy("unshared"),)
        ways = [self._remedy(doubt.cause) for doubt in ruling.doubts if doubt.cause]
        missing = (self.grounds.scoring or self.grounds).allowance.missing
        if self.grounds.gated and missing and (ruling.labels or ruling.pairs):
            ways.append(self._remedy("unscored"))  # The sizes assume that none is missing.
        if ruling.labels:
            ways.append(self._labels(ruling.labels))
        if ruling.pairs:
            about = "On the judge's word, about" if self._doubted("no_labels") else "About"
            pairs = more_pairs(ruling.pairs, self.grounds, ruling)
            ways.append(f"{about} {pairs} should settle it {self._if(ruling.pairs)}.")
        if ruling.passes_lower_bar:
            lower = "To show only that {} is not much worse, add {}."
            ways.append(fill(lower, self.grounds.system, Option("require", LOWER_BAR)))
        elif self.grounds.scoring and ruling.max_drop is None and ruling.threshold <= 0.5:
            drop = "To show only that {} is not much worse, use {}."
            ways.append(fill(drop, self.grounds.system, Option("max_drop", Blank("X"))))
        return tuple(dict.fromkeys(filter(None, ways)))

    def _doubted(self, cause: Cause) -> bool:
        return any(doubt.cause == cause for doubt in self.ruling.doubts)

    def _named(self, command: Command) -> Command:
        return command.given(system=self.grounds.system, baseline=self.grounds.baseline)

    def _compare(self, command: Command) -> Command:
        threshold = self.ruling.threshold
        require = None if threshold == 0.5 else threshold
        return self._named(command).given(require=require, max_drop=self.ruling.max_drop)

    def _remedy(self, cause: Cause) -> str:
        scores = self.grounds.design == "pointwise"
        match cause:
            case "few_pairs":
                return f"Judge more {'answers' if self.grounds.unpaired else 'pairs'}."
            case "few_items":
                counted = self.grounds.counted
                return f"Judge pairs {'on' if counted == 'item' else 'from'} more {counted}s."
            case "one_order":
                return self._run("Judge every pair in both orders")
            case "flips" if self.grounds.design == "randomised":
                return self._run("Judge every pair in both orders")
            case "flips" if not scores:
                return "Use a steadier judge." if self.grounds.guessing else ""
            case "failures" if scores:
                return "Score the answers whose calls failed again."
            case "failures" | "unscored" if not scores:
                return self._run("Mend what made the calls fail, and judge again")
            case "labels_chosen" if not self.has_labelled_step:
                return fill("Say how the labels were chosen, with {}.", Option("labels_chosen"))
            case "no_lengths":
                pairs = fill("`response_a` and `response_b`, or `len_a` and `len_b`")
                add = fill("Add the columns {}.", fill("`response` or `len`") if scores else pairs)
                on = Option("on", "as_judged" if scores else "both_orders")
                alone = fill("To decide without a correction for length, add {}.", on)
                return joined([add, alone if len(self.ruling.doubts) == 1 else ""])
            case "unscored" if self.grounds.unpaired:
                return "Run the failed calls again, and give a crash the lowest score."
            case "unscored" if scores:
                return (
                    "Score both systems on every item: run the failed calls again, and give a "
                    "crash the lowest score. If only one system was ever given an item, remove it."
                )
            case "no_labels":
                plan = fill("{} with {} says how many.", Mention("plan"), Option("max_drop"))
                plan = Text() if self.grounds.unpaired else plan
                trust = "To take the judge's word where there are no labels, add {}."
                return joined([self._grade_both(), plan, fill(trust, Option("trust_judge", True))])
            case "undiscerning" | "style" | "extrapolated" | "refuted" | "one_side_labelled":
                asked = self._doubted("no_labels")  # Its remedy is the same.
                return self._grade_both() if self.ruling.in_scores and not asked else ""
        return _FIXED.get(cause, "")

    def _grade_both(self) -> Text:
        label, scoring = self._named(self.command("label")), self.grounds.scoring
        if self.grounds.unpaired and scoring:
            sizes = [mean.n for mean in scoring.means.values()]
            if min(sizes) < _SMALL_ARM * sum(sizes):
                return self._grade_each(scoring)
            label = label.given(labels_chosen="random")  # Or it would draw both answers to an item.
        elif self.ruling.max_drop is not None and self.grounds.has_texts:
            serving = label.given(serve=True, max_drop=self.ruling.max_drop)
            return fill("Have people grade both systems until the gate is decided: {}", serving)
        return fill(
            "Have people grade both systems' answers with {}, and give their votes with {}.",
            label.given(scale="pass/fail" if scoring and scoring.pass_fail else Blank("LOW-HIGH")),
            Option("reference", Blank("FILE")),
        )

    def _grade_each(self, scoring: Scoring) -> Text:
        label, out = self.command("label"), ("system.html", "baseline.html")
        each = (
            label.given(system=name, out=page)
            for name, page in zip(scoring.means, out, strict=True)
        )
        text = (
            "Have the same people grade as many of each system's answers, with {} and {}, and give "
            "each file of votes with {}."
        )
        return fill(text, *each, Option("reference", Blank("FILE")))

    def _run(self, what: str) -> Text:
        texts, spec = self.grounds.has_texts, _spec(self.judge)
        run = self.command("run") if texts else Command("run", (Blank("PAIRS"),))
        run = run.given(judge=spec or MY_JUDGE, out=BOTH_ORDERS_FILE)
        again = self._compare(Command("compare", (BOTH_ORDERS_FILE,)))
        judges = "{} takes your own function, `openai:MODEL` or `anthropic:MODEL`."
        return joined(
            [
                fill("{}: {}, then {}.", what, run, again),
                "" if texts else "PAIRS is a table with the prompts and both answers.",
                "" if spec else fill(judges, Option("judge")),
            ]
        )

    def _if(self, needs: Needs) -> str:
        ruling = self.ruling
        if ruling.in_scores:
            if needs.as_seen:
                return "if the true difference is the one seen here"
            if ruling.max_drop is not None:
                return "if the two systems are truly equal"
            units = ScoreUnits.of(self.grounds, ruling.by_people)
            return f"if the true difference is {units.gap(needs.target)}"
        if needs.as_seen:
            return f"if the true rate is about {rounded(needs.target)}"
        gap = points(needs.target - ruling.threshold)
        return f"if the true rate is {gap} from {bar(ruling, self.grounds)}"

    def _labels(self, needs: Needs) -> str:
        pairs, have = self.grounds.pairs, needs.total - needs.more
        if self.ruling.in_scores and needs.total > pairs:
            why = "already have labels" if have >= pairs else "are too few to label"
            return (
                f"These answers {why}, so it takes new items: about {needs.total - pairs:,} more "
                f"{'for each system ' if self.grounds.unpaired else ''}should settle it "
                f"{self._if(needs)}, with a human label on every answer of both systems."
            )
        if self.ruling.in_scores:
            return (
                f"About {needs.more:,} more human labels on each system, chosen in the same way, "
                f"should settle it {self._if(needs)}."
            )
        if needs.total > pairs:
            return (
                f"It would take human labels on about {needs.total:,} pairs {self._if(needs)}, and "
                f"the table has {pairs:,}."
            )
        looking = needs.looking or needs.more
        more = "more " if have else ""
        if have + looking > pairs:
            return (
                f"About {needs.more:,} {more}random human labels should settle it "
                f"{self._if(needs)}."
            )
        taking = f"It should take about {looking:,} {more}votes {self._if(needs)}"
        taking += "." if have else ", and more if people see a closer race."
        if self.grounds.budget:
            said = "Run {} again as before, with {}. {}"
            return fill(said, Mention("label"), Option("sample", have + looking), taking)
        if self.grounds.has_texts and not have and looking <= MOST_DRAWN:
            label = self._named(self.command("label"))
            # A generous budget costs little, and people often see a smaller lead than the judge.
            budget = min(2 * looking, pairs, MOST_DRAWN)
            label = label.given(serve=True, require=self.ruling.threshold, sample=budget)
            return fill("Have people vote until it is decided, with {}. {}", label, taking)
        batch = have + min(looking, max(_FIRST_BATCH, have // 2))
        draw: str = f"Label {batch - have:,} {more}random pairs"
        if self.grounds.has_texts:
            draw = fill("{} with {}", draw, self._named(self.command("label")).given(sample=batch))
        again = self._compare(self.command("compare"))
        again = again.given(reference=Blank("VOTES"), sequential=True)
        text = fill("{}, then run {}. Add labels and look again as often as you like.", draw, again)
        text += f" {taking}"
        if needs.more < looking:
            text += f" With a single look at the end, about {needs.more:,} {more}should do."
        return text


def more_pairs(needs: Needs, grounds: Grounds, ruling: Ruling) -> str:
    """920 more pairs on new items"""
    counted = grounds.counted
    what = "pairs on new items" if counted == "item" else f"pairs from new {counted}s"
    if ruling.in_scores:
        what = f"{counted}s (split as these are)" if grounds.unpaired else f"{counted}s"
    elif grounds.scoring:
        what = "items" if counted == "item" else f"items from new {counted}s"
    return f"{needs.more:,} more {what}"


def votes_to_add(needs: Needs, grounds: Grounds) -> int:
    """Enough to allow for looks on the way, where the table has that many pairs."""
    looking = needs.looking or needs.more
    return looking if needs.total - needs.more + looking <= grounds.pairs else needs.more


def _spec(judge: str) -> str | None:
    """What names the table's judge to `run`, where its name is a vendor's name for a model."""
    name = re.sub(r"^(openai|anthropic)[:/]((chat|messages):)?", "", judge)
    if re.fullmatch(r"(gpt-\d|chatgpt-|o\d)[a-z\d.-]*", name) or judge.startswith("openai:"):
        return f"openai:{name}"
    if re.fullmatch(r"claude-[a-z\d.-]+", name) or judge.startswith("anthropic:"):
        return f"anthropic:{name}"
    return judge if re.fullmatch(r".+\.py:\w+", judge) else None
