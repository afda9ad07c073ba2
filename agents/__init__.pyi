from .adapter import GymPolicy as GymPolicy
from .baselines import Oracle as Oracle, RandomPolicy as RandomPolicy, StringMatch as StringMatch
from .checking import check_policy as check_policy
from .clark_manning import ClarkManning as ClarkManning
from .classic.end_to_end import EndToEnd as EndToEnd, PrunedSpans as PrunedSpans
from .classic.feedforward import FeedForwardRanker as FeedForwardRanker
from .classic.hobbs import Hobbs as Hobbs
from .classic.linear import LinearRanker as LinearRanker
from .classic.mention_pair import MentionPair as MentionPair
from .detectors.base import MentionDetector as MentionDetector
from .detectors.learned import LearnedDetector as LearnedDetector
from .detectors.rules import RuleDetector as RuleDetector
from .encoders.base import Encoder as Encoder
from .encoders.hashed import HashedEncoder as HashedEncoder
from .encoders.pretrained import PretrainedEncoder as PretrainedEncoder
from .encoders.recurrent import LstmEncoder as LstmEncoder
from .encoders.static import StaticEncoder as StaticEncoder
from .learners.base import Learner as Learner, Lesson as Lesson, Update as Update
from .learners.ppo import PPO as PPO
from .learners.reinforce import Reinforce as Reinforce
from .learners.rescaling import RewardRescaling as RewardRescaling
from .learners.search import LearningToSearch as LearningToSearch
from .learners.supervised import Supervised as Supervised
from .learners.terms import score_matrix as score_matrix
from .pair_vectors import PairVectors as PairVectors
from .pairs import PairNetwork as PairNetwork
from .policy import Policy as Policy
from .pooling import (
    AttentionPooling as AttentionPooling,
    LogSumExpPooling as LogSumExpPooling,
    MaxMeanPooling as MaxMeanPooling,
    MaxPooling as MaxPooling,
    MeanPooling as MeanPooling,
    Pooling as Pooling,
)
from .ranker import MentionRanker as MentionRanker
from .ranking import ranking_loss as ranking_loss
from .recording import record as record
from .resolving.prediction import Mention as Mention, Prediction as Prediction
from .resolving.resolver import Resolver as Resolver
from .runner import (
    Playthrough as Playthrough,
    Step as Step,
    evaluating as evaluating,
    play as play,
    resolve as resolve,
)

__all__: list[str]
