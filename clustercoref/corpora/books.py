"""Long texts: OpenBoek (van Cranenburgh and van Noord; CC BY 4.0), in Dutch, and French LitBank
(Lattice; CC BY-SA 2.0 FR). The splits are this package's, and no book is in two of them."""

from dataclasses import dataclass

from clustercoref.corpora.sources import Source, read_published
from clustercoref.document import Document


@dataclass(frozen=True)
class Books:
    source: Source
    pattern: str  # of a text's file
    splits: dict[str, list[str]]

    def read_split(self, split: str, fold: int) -> list[Document]:
        return read_published(self.source.fetch_all(map(self.pattern.format, self.splits[split])))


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
