"""Encoders in which a descriptor votes for visual words (Peng et al. 2014, section 2.4.1)."""

from dataclasses import dataclass

import numpy as np

from actionwords.encoding.block import Block, Codes
from actionwords.encoding.encoder import Encoder


@dataclass(frozen=True)
class VQ(Encoder):
    """Vector quantisation: each descriptor votes for its nearest word (Peng et al. 2014, Eq. 4)."""

    name, title = "vq", "VQ"
    formula = r"s_i = 1 \text{ if } i = \arg\min_j \|x - d_j\|"

    def codes(self, block: Block) -> Codes:
        """Give each descriptor a code of 1 at its nearest word, and 0 elsewhere."""
        return block.hard()


@dataclass(frozen=True)
class SA(Encoder):
    """Soft assignment of each descriptor to all words (Peng et al. 2014, Eq. 5 and 6)."""

    beta: float = 1.0

    name, title = "sa", "SA"
    formula = r"s_i = \omega_i \propto \exp(-\beta \|x - d_i\|^2)"

    def codes(self, block: Block) -> Codes:
        """Share each descriptor's vote among all words, with more weight on nearer words."""
        return block.soft(self.beta)


@dataclass(frozen=True)
class SAk(Encoder):
    """Soft assignment of each descriptor to its k nearest words (Peng et al. 2014, Eq. 7)."""

    k: int = 5
    beta: float = 1.0

    name, title = "sa-k", "SA-k"
    formula = r"s_i = \omega'_i \propto \exp(-\beta \|x - d_i\|^2) \text{ if } d_i \in N_k(x)"

    def codes(self, block: Block) -> Codes:
        """Share each descriptor's vote among its k nearest words."""
        return block.soft(self.beta, self.k)


@dataclass(frozen=True)
class SC(Encoder):
    """Salient coding, in which only the nearest word gets a vote (Peng et al. 2014, Table 1).

    The vote measures how much nearer that word is than the next k - 1 words. It is the sum of
    (r_j - r_1) / r_j for j from 2 to k, where r_j is the distance to the j-th nearest word.
    """

    k: int = 5

    name, title = "sc", "SC"
    formula = r"s_{(1)} = \sum_{j=2}^{k} (r_j - r_1) / r_j"

    def codes(self, block: Block) -> Codes:
        """Give each descriptor's nearest word a vote for its lead over the next k - 1 words.

        The vote is the sum of (r_j - r_1) / r_j, where r_j is the distance to the j-th nearest
        word.
        """
        r = np.linalg.norm(block.offsets(self.k), axis=2)
        leads = np.divide(r - r[:, :1], r, out=np.zeros_like(r), where=r > 0)
        return block.sparse(block.nearest(1), leads.sum(axis=1))


@dataclass(frozen=True)
class GSC(Encoder):
    """Group salient coding, which extends salient coding to groups of nearest words.

    A group consists of a descriptor's nearest words, up to M = `groups` of them. Its lead measures
    how much nearer it is than the words that follow. Each word gets the largest lead of any group
    that contains it. A code therefore has M non-zero values, although Table 1 of Peng et al. 2014
    says that it has only one. In the attribute `formula`, r_j is the distance to the j-th nearest
    word.
    """

    groups: int = 5

    name, title = "gsc", "GSC"
    formula = r"s_{(i)} = \max_{k \geq i} \sum_{j=1}^{M+1-k} (r_{k+j} - r_k)"

    def codes(self, block: Block) -> Codes:
        """Give each of a descriptor's nearest words a vote by group salient coding.

        A group consists of the descriptor's j nearest words, and its lead measures how much nearer
        it is than the words that follow. A word's vote is the largest lead of a group that contains
        it.
        """
        r = np.linalg.norm(block.offsets(self.groups + 1), axis=2).astype(float)
        # Leads only shrink as the group grows, so the best for the i-th word is the i-th.
        leads = np.triu(r[:, None, :] - r[:, :, None], 1).sum(axis=2)
        return block.sparse(block.nearest(self.groups), leads[:, : self.groups])
