"""How often a query in Portuguese, Spanish, French or German puts its figure first, in the English sample archive.

python benchmarks/search_languages.py
"""

import tempfile
from pathlib import Path

from served import served

from outcrop.client import Client
from outcrop.sample.archive import make_sample

# By the start of a caption or of a file's name. The queries are model-written.
QUERIES = {
    "Figure 1": (
        "mapa geológico da bacia",
        "mapa geológico de la cuenca",
        "carte géologique du bassin",
        "geologische Karte des Beckens",
    ),
    "Figure 2": (
        "seção geológica da margem falhada",
        "corte geológico del margen fallado",
        "coupe géologique de la marge faillée",
        "Querschnitt durch den gestörten Rand",
    ),
    "Figure 3": (
        "seção sísmica com falhas",
        "sección sísmica con fallas",
        "section sismique avec des failles",
        "seismisches Profil mit Verwerfungen",
    ),
    "Figure 4": (
        "perfis de poço no reservatório",
        "registros de pozo en el yacimiento",
        "diagraphies dans le réservoir",
        "Bohrlochmessungen im Reservoir",
    ),
    "Figure 5": (
        "coluna estratigráfica",
        "columna estratigráfica",
        "colonne stratigraphique",
        "stratigraphische Säule",
    ),
    "Figure 6": (
        "fotomicrografia de granito",
        "lámina delgada de granito",
        "lame mince de granite",
        "Dünnschliff von Granit",
    ),
    "Figure 7": (
        "composição de arenitos em diagrama ternário",
        "composición de areniscas en un diagrama ternario",
        "composition des grès, diagramme ternaire",
        "Zusammensetzung von Sandsteinen im Dreiecksdiagramm",
    ),
    "Figure 8": (
        "projeção estereográfica do acamamento",
        "proyección estereográfica de la estratificación",
        "projection stéréographique des couches",
        "stereographische Projektion der Schichtung",
    ),
    "Figure 9": (
        "permeabilidade e porosidade",
        "permeabilidad y porosidad",
        "perméabilité et porosité",
        "Permeabilität und Porosität",
    ),
    "coffee": ("xícara de café", "taza de café", "tasse de café", "eine Tasse Kaffee"),
    "brick": ("parede de tijolos", "pared de ladrillos", "mur de briques", "Ziegelmauer"),
    "launch": (
        "foguete na plataforma de lançamento",
        "cohete en la plataforma",
        "fusée sur le pas de tir",
        "Rakete auf der Startrampe",
    ),
    "gravel": ("cascalho e pedras", "grava y piedras", "gravier et cailloux", "Kies und Steine"),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, served(Path(scratch) / "home") as server:
        server.run("add", make_sample(Path(scratch) / "sample"))
        client, right = Client(server.address), []
        for name, queries in QUERIES.items():
            for query in queries:
                first = client.search(query, limit=1)[0].figure
                right.append((first.caption or Path(first.source).name).startswith(name))
                if not right[-1]:
                    print(f"{query}: {first.caption or Path(first.source).name}")
        print(f"first: {sum(right)} of {len(right)}")


if __name__ == "__main__":
    main()
