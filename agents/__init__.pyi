from .core.checking import check_policy as check_policy
from .core.decoding import resolve as resolve
from .core.expecting import Expectation as Expectation
from .core.model import evaluating as evaluating
from .core.oracle import Oracle as Oracle
from .core.playthrough import (
    Playthrough as Playthrough,
    Step as Step,
    play as play,
)
from .core.policy import BatchPolicy as BatchPolicy
from .core.recording import record as record
from .core.rollouts import Rollouts as Rollouts
from .detectors.base import MentionDetector as MentionDetector
from .detectors.learned import LearnedDetector as LearnedDetector
from .detectors.rules import RuleDetector as RuleDetector
from .encoders.base import Encoder as Encoder
from .encoders.hashed import HashedEncoder as HashedEncoder
from .encoders.multilingual import MultilingualEncoder as MultilingualEncoder
from .encoders.pretrained import PretrainedEncoder as PretrainedEncoder
from .encoders.recurrent import LstmEncoder as LstmEncoder
from .encoders.static import StaticEncoder as StaticEncoder
from .encoders.tuned import TunedEncoder as TunedEncoder
from .learners.base import Learner as Learner, Update as Update
from .learners.group import GroupPolicyGradient as GroupPolicyGradient
from .learners.lesson import Lesson as Lesson
from .learners.ppo import PPO as PPO
from .learners.reinforce import Reinforce as Reinforce
from .learners.rescaling import RewardRescaling as RewardRescaling
from .learners.rescoring import rescore as rescore, score_matrix as score_matrix
from .learners.search import LearningToSearch as LearningToSearch
from .learners.supervised import Supervised as Supervised
from .networks.pair_vectors import PairVectors as PairVectors
from .networks.pairs import PairNetwork as PairNetwork
from .networks.pooling import (
    AttentionPooling as AttentionPooling,
    LogSumExpPooling as LogSumExpPooling,
    MaxMeanPooling as MaxMeanPooling,
    MaxPooling as MaxPooling,
    MeanPooling as MeanPooling,
    Pooling as Pooling,
    SummingPooling as SummingPooling,
)
from .policies.baselines import (
    RandomPolicy as RandomPolicy,
    StringMatch as StringMatch,
)
from .policies.clark_manning import ClarkManning as ClarkManning
from .policies.end_to_end import EndToEnd as EndToEnd, PrunedSpans as PrunedSpans
from .policies.feedforward import FeedForwardRanker as FeedForwardRanker
from .policies.gym_policy import GymPolicy as GymPolicy
from .policies.hobbs import Hobbs as Hobbs
from .policies.linear import LinearRanker as LinearRanker
from .policies.mention_pair import MentionPair as MentionPair
from .policies.mention_ranker import MentionRanker as MentionRanker
from .policies.ranking import ranking_loss as ranking_loss
from .resolving.entities import Entity as Entity
from .resolving.prediction import Mention as Mention, Prediction as Prediction
from .resolving.resolver import Resolver as Resolver

__all__: list[str]
