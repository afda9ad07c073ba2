from .detectors.base import MentionDetector as MentionDetector
from .detectors.learned import LearnedDetector as LearnedDetector
from .detectors.rules import RuleDetector as RuleDetector
from .encoders.base import Encoder as Encoder
from .encoders.hashed import HashedEncoder as HashedEncoder
from .encoders.pretrained import PretrainedEncoder as PretrainedEncoder
from .encoders.recurrent import LstmEncoder as LstmEncoder
from .encoders.static import StaticEncoder as StaticEncoder
from .encoders.tuned import TunedEncoder as TunedEncoder
from .learners.base import Learner as Learner, Lesson as Lesson, Update as Update
from .learners.group import GroupPolicyGradient as GroupPolicyGradient
from .learners.ppo import PPO as PPO
from .learners.reinforce import Reinforce as Reinforce
from .learners.rescaling import RewardRescaling as RewardRescaling
from .learners.search import LearningToSearch as LearningToSearch
from .learners.supervised import Supervised as Supervised
from .learners.terms import rescore as rescore, score_matrix as score_matrix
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
from .playing.checking import check_policy as check_policy
from .playing.model import evaluating as evaluating
from .playing.policy import BatchPolicy as BatchPolicy
from .playing.recording import record as record
from .playing.released import Policy as Policy
from .playing.rollouts import Rollouts as Rollouts
from .playing.runner import (
    Playthrough as Playthrough,
    Step as Step,
    play as play,
    resolve as resolve,
)
from .resolving.entities import Entity as Entity
from .resolving.prediction import Mention as Mention, Prediction as Prediction
from .resolving.resolver import Resolver as Resolver
from .systems.baselines import (
    Oracle as Oracle,
    RandomPolicy as RandomPolicy,
    StringMatch as StringMatch,
)
from .systems.clark_manning import ClarkManning as ClarkManning
from .systems.end_to_end import EndToEnd as EndToEnd, PrunedSpans as PrunedSpans
from .systems.feedforward import FeedForwardRanker as FeedForwardRanker
from .systems.gym_policy import GymPolicy as GymPolicy
from .systems.hobbs import Hobbs as Hobbs
from .systems.linear import LinearRanker as LinearRanker
from .systems.mention_pair import MentionPair as MentionPair
from .systems.mention_ranker import MentionRanker as MentionRanker
from .systems.ranking import ranking_loss as ranking_loss

__all__: list[str]
