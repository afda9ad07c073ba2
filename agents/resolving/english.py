"""The classes of English words by which rewriting tells what it can be sure of."""

from clustercoref.features import words

AUXILIARIES = frozenset(
    "am is are was were has have had do does did will would can could shall should may might must "
    "wo ca sha ai".split()  # the last four are what "n't" leaves
)
NEGATIONS = frozenset("not n't n’t never".split())
CLITICS = frozenset(mark + end for mark in "'’" for end in "s d ll re ve".split())
RELATIVES = frozenset("who whom whose which that where".split())
# A phrase that starts with one of these picks out nothing that could be named again.
QUANTIFIERS = words.INDEFINITE.union(
    (start + end for start in ("no", "any", "some", "every") for end in ("body", "one", "thing")),
    "none neither either both all many much most more few fewer several such other others half "
    "one two three four five six seven eight nine ten eleven twelve twenty dozens hundreds "
    "thousands who whom whose which what whoever whatever whichever there here".split(),
)
TIMES = frozenset(
    "today tonight yesterday tomorrow monday tuesday wednesday thursday friday saturday "
    "sunday".split()
)
# After "her", each of these may start a noun phrase or not: "hurt her back", "called her back".
NOT_ONLY_IN_NOUN_PHRASES = TIMES.union(
    QUANTIFIERS,
    "back home last next first right left well best better less least little very quite rather so "
    "enough just only even still ever never always often sometimes twice soon later earlier late "
    "long far fast hard close tight straight alone aside apart ahead along round past forward "
    "inside outside upstairs downstairs abroad anyway instead also almost already somewhere "
    "anywhere everywhere goodbye goodnight good".split(),
)
MORE_AFTER_OBJECTS = frozenset(
    "during despite unless except onto within beyond below above beneath via whenever wherever "
    "till".split()
)
# An object and more may follow these: "gave her flowers", "made her cry", "found her asleep".
TWO_PLACE_VERBS = frozenset(
    """ask asks asked asking award awarded bake baked bid bade bring brings brought bringing build
    built buy buys bought buying call calls called calling catch caught cause causes caused charge
    charged consider considers considered cook cooked cost costs declare declared deny denies denied
    do does did done drive drives drove driven driving earn earned elect elected feed feeds fed
    feel feels felt fetch fetched find finds found finding get gets got getting give gives gave
    given giving grant granted hand hands handed handing have has had hear hears heard hearing help
    helps helped helping hold holds held keep keeps kept keeping knock knocked leave leaves left
    leaving lend lends lent let lets letting mail mailed email emailed make makes made making name
    named notice noticed offer offers offered offering owe owes owed pass passed pay pays paid
    paying pour poured promise promises promised prove proved read reads render rendered save saves
    saved see sees saw seen seeing sell sells sold send sends sent sending serve serves served set
    sets show shows showed shown showing sing sang spare spared take takes took taken teach teaches
    taught teaching tell tells told telling think thinks thought throw threw turn turned want wants
    wanted watch watches watched watching wish wishes wished write writes wrote written""".split()
)
VERBS_OF_HAVING = frozenset(
    "have has had take takes took taken hold holds held keep keeps kept".split()
)
# A capital on one of these is only the sentence's.
NO_NAMES = NOT_ONLY_IN_NOUN_PHRASES.union(
    AUXILIARIES, words.PRONOUNS, words.DEFINITE, words.PREPOSITIONS, words.CONJUNCTIONS, ["then"]
)
# Beside these, "it" often stands for what a clause said, or for nothing.
BEFORE_AN_EVENT = frozenset(
    """admit admits admitted anticipate anticipated believe believes believed confirm confirms
    confirmed deny denies denied did do does doing done doubt doubts doubted expect expects expected
    expecting forecast foresaw foresee foreseen foretold guess guessed imagine imagined knew know
    known knows mean meant predict predicts predicted predicting prevent prevents prevented prove
    proved realise realised realize realized regret regrets regretted said say says suspect
    suspected witness witnessed""".split()
)
AFTER_AN_EVENT = frozenset(
    """appears astonished happen happens happened happening matter matters mattered occur occurs
    occurred seem seems seemed shocked stunned surprise surprises surprised""".split()
)
