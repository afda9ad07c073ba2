"""Long texts: OpenBoek (van Cranenburgh and van Noord; CC BY 4.0), in Dutch, and French LitBank
(Lattice; CC BY-SA 2.0 FR). The splits are this package's, and no book is in two of them."""

import warnings
from dataclasses import dataclass

from clustercoref.corpora.sources import Source
from clustercoref.document import Document
from clustercoref.errors import InputWarning
from clustercoref.formats import read_documents


@dataclass(frozen=True)
class Books:
    source: Source
    pattern: str  # of a text's file
    splits: dict[str, list[str]]

    def read_split(self, split: str, fold: int) -> list[Document]:
        files = [self.source.fetch(self.pattern.format(name)) for name in self.splits[split]]
        with warnings.catch_warnings():  # a few texts repeat a span, which no user can mend
            warnings.simplefilter("ignore", InputWarning)
            return [document for file in files for document in read_documents(file)]


OPENBOEK = Books(
    Source("openboek", "andreasvc/openboek", "23f79692e336e073792cdf870341643c71335f4c"),
    "coref/{}.conll",
    {
        "train": [
            "Hugo_DeEllendigen",
            "Multatuli_MaxHavelaar",
            "Nescio_DeUitvreter",
            "Nescio_Dichtertje",
            "Nescio_Titaantjes",
        ],
        "dev": ["ConanDoyle_SherlockHolmesDeAgraSchat", "Couperus_ElineVere"],
        "test": ["Tolstoy_AnnaKarenina", "Verne_ReisOmDeWereld"],
    },
)
FRENCH_LITBANK = Books(
    Source("fr-litbank", "lattice-8094/fr-litbank", "4b197890473b89726243585dd53f5641d8afb1f1"),
    "sacr/{}.sacr",
    {
        "train": [
            "De_la_ville_au_moulin",
            "Douce_Lumiere",
            "Jean-Christophe-1",
            "Jean-Christophe-2",
            "La_morte_amoureuse",
            "Le_capitaine_Fracasse",
            "Mademoiselle_Fifi_nouveaux_contes-1",
            "Mademoiselle_Fifi_nouveaux_contes-2",
            "Mademoiselle_Fifi_nouveaux_contes-3",
            "Nemoville",
            "Rosalie_de_Constant_sa_famille_et_ses_amis",
            "Sarrasine",
            "balzac-41-FC-maison-nucingen",
            "balzac-maison-chat-pelote",
            "elisabeth_Seton",
        ],
        "dev": ["Bouvard_et_Pecuchet", "Le_diable_au_corps", "Madame_de_Hautefort"],
        "test": ["Le_ventre_de_Paris", "Manon_Lescaut", "Pauline"],
    },
)
