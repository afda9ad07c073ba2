"""Ways to pool the pair vectors r_m of two clusters into one vector."""

import torch
from torch import Tensor, nn

from clustercoref.agents.networks.segments import max_and_mean, reduce_rows, suits_kernels, summed
from clustercoref.errors import InputError


class Pooling(nn.Module):
    """Subclass it with `pool`, and for speed override `forward` with one batch."""

    def build(self, size: int) -> None:
        """Create any parameters. The agent calls it once, with the length of r_m."""

    def pool(self, vectors: Tensor) -> Tensor:
        """One merge's [pairs, size] to a vector of any fixed length."""
        return self.forward(vectors, torch.tensor([len(vectors)], device=vectors.device))[0]

    def forward(self, vectors: Tensor, counts: Tensor) -> Tensor:
        """Many merges' vectors, one merge after another, to a row each."""
        if type(self).pool is Pooling.pool:
            raise InputError(f"{type(self).__name__} must define pool or forward")
        return torch.stack([self.pool(group) for group in vectors.split(counts.tolist())])

    def over(self, table: Tensor, rows: Tensor, counts: Tensor) -> Tensor:
        """`forward` of these rows of a table."""
        pooled: Tensor = self(nn.functional.embedding(rows, table), counts)
        return pooled

    def shares(self, vectors: Tensor, u: Tensor) -> Tensor | None:
        """What each of one merge's pairs adds to `pool(vectors) @ u`, if that can be said."""
        return self._shares(vectors, torch.tensor([len(vectors)], device=vectors.device), u)

    def _shares(self, vectors: Tensor, counts: Tensor, u: Tensor) -> Tensor | None:
        """The built-in ones say it for many merges at once."""
        return None

    def _shares_of_many(self, vectors: Tensor, counts: Tensor, u: Tensor) -> Tensor | None:
        if type(self).shares is Pooling.shares:
            return self._shares(vectors, counts, u)
        each = [self.shares(group, u) for group in vectors.split(counts.tolist())]
        known = [shares for shares in each if shares is not None]
        return torch.cat(known) if len(known) == len(each) else None


class _Reductions(Pooling):
    """These read the table in place, which spares a copy of every pair of every merge."""

    _half: int | None = None  # of the maximum and the mean, unless it takes both

    def forward(self, vectors: Tensor, counts: Tensor) -> Tensor:
        return self._reduced(vectors, torch.arange(len(vectors), device=vectors.device), counts)

    def over(self, table: Tensor, rows: Tensor, counts: Tensor) -> Tensor:
        if type(self).forward is not _Reductions.forward:
            return super().over(table, rows, counts)
        return self._reduced(table, rows, counts)

    def _reduced(self, table: Tensor, rows: Tensor, counts: Tensor) -> Tensor:
        both = max_and_mean(table, rows, counts)
        return both if self._half is None else both.chunk(2, dim=1)[self._half]


class MaxPooling(_Reductions):
    """The element-wise maximum."""

    _half = 0

    def _shares(self, vectors: Tensor, counts: Tensor, u: Tensor) -> Tensor:
        """Each entry goes to the pair that holds its maximum. Ties share it equally."""
        peaks = MaxPooling()(vectors, counts)
        holds = _each(peaks, counts).eq_(vectors)
        return holds.mul_(_each(peaks / _sums(holds, counts), counts)) @ u


class MeanPooling(_Reductions):
    """The element-wise mean."""

    _half = 1

    def _shares(self, vectors: Tensor, counts: Tensor, u: Tensor) -> Tensor:
        return vectors @ u / _each(counts, counts)


class MaxMeanPooling(_Reductions):
    """The maximum, then the mean, as in Clark and Manning (ACL 2016)."""

    def _shares(self, vectors: Tensor, counts: Tensor, u: Tensor) -> Tensor:
        of_max, of_mean = u.chunk(2)
        return MaxPooling()._shares(vectors, counts, of_max) + MeanPooling()._shares(
            vectors, counts, of_mean
        )


class LogSumExpPooling(Pooling):
    """The element-wise log of summed exponentials: a maximum in which many good pairs beat one.

    Of the ranker's scores, that gives the odds that any of the cluster is the antecedent.
    """

    def forward(self, vectors: Tensor, counts: Tensor) -> Tensor:
        peaks, odds = _odds(vectors, counts)
        return peaks + _sums(odds, counts).log()

    def _shares(self, vectors: Tensor, counts: Tensor, u: Tensor) -> Tensor:
        """Each entry is divided among the pairs in proportion to their terms of its sum."""
        peaks, odds = _odds(vectors, counts)
        sums = _sums(odds, counts)
        return (odds * _each((peaks + sums.log()) / sums, counts)) @ u


class SummingPooling(Pooling):
    """The maximum and the mean, with the ranker's evidence summed over the pairs.

    The maximum's score gives way to the log of the summed odds, so many fair pairs can outweigh
    one good one. Two more entries hold the best score and the log of the number of pairs.
    """

    def forward(self, vectors: Tensor, counts: Tensor) -> Tensor:
        return self.over(vectors, torch.arange(len(vectors), device=vectors.device), counts)

    def over(self, table: Tensor, rows: Tensor, counts: Tensor) -> Tensor:
        if not torch.is_grad_enabled() and suits_kernels(table):
            return summed(table, rows, counts)
        peaks, means = max_and_mean(table, rows, counts).chunk(2, dim=1)
        total = LogSumExpPooling()(table[:, -1].gather(0, rows)[:, None], counts)
        return torch.cat([peaks[:, :-1], total, means, peaks[:, -1:], counts[:, None].log()], dim=1)

    def _shares(self, vectors: Tensor, counts: Tensor, u: Tensor) -> Tensor:
        size, scores = vectors.shape[1], vectors[:, -1:]
        of_max = torch.cat([u[: size - 1], u[-2:-1]])
        parts = MaxMeanPooling()._shares(vectors, counts, torch.cat([of_max, u[size:-2]]))
        by_count = _each(u[-1] * counts.log() / counts, counts)
        return parts + LogSumExpPooling()._shares(scores, counts, u[size - 1 : size]) + by_count


class AttentionPooling(Pooling):
    """A mean under learned softmax weights, which start as the ranker's probabilities."""

    def build(self, size: int) -> None:
        self.query = nn.Parameter(torch.eye(size)[-1].clone())

    def weights(self, vectors: Tensor, counts: Tensor) -> Tensor:
        _, odds = _odds((vectors @ self.query)[:, None], counts)
        return odds / _each(_sums(odds, counts), counts)

    def forward(self, vectors: Tensor, counts: Tensor) -> Tensor:
        return _sums(self.weights(vectors, counts) * vectors, counts)

    def _shares(self, vectors: Tensor, counts: Tensor, u: Tensor) -> Tensor:
        return self.weights(vectors, counts)[:, 0] * (vectors @ u)


def _odds(logits: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Each merge's maximum, and the exponential of each logit less that maximum."""
    peaks = MaxPooling()(logits.detach(), counts)
    # Below the floor a term adds nothing, and its gradient would be a slow denormal number.
    return peaks, (logits - _each(peaks, counts)).clamp(min=-20).exp()


def _each(merges: Tensor, counts: Tensor) -> Tensor:
    """A merge's row for each of its pairs."""
    return merges.repeat_interleave(counts, dim=0)


def _sums(vectors: Tensor, counts: Tensor) -> Tensor:
    return reduce_rows(vectors, torch.arange(len(vectors), device=vectors.device), counts, "sum")
