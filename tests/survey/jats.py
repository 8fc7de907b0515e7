"""Made-up articles in JATS."""

import random
from xml.sax.saxutils import escape

DOCTYPE = (
    '<!DOCTYPE article PUBLIC "-//NLM//DTD JATS v1.1 20151215//EN" "JATS-archivearticle1.dtd">'
)
TOPICS = {
    "soil moisture": ["dries", "roots", "rainfall", "drought", "irrigation", "clay"],
    "leaf rust": ["spores", "fungus", "pustules", "fungicide", "wind", "lesions"],
    "grain yield": ["tonnes", "harvest", "hectare", "prices", "farmers", "export"],
}
FILLERS = (
    "valley season north plateau autumn district river coast upland spring meadow slope".split()
)


def cite(number, shown=None):
    return f'<xref ref-type="bibr" rid="r{number}">{shown or number}</xref>'


def reference(number, title=None):
    return (
        f'<ref id="r{number}"><label>{number}.</label><element-citation><person-group><name>'
        f"<surname>Author{number}</surname><given-names>A</given-names></name></person-group>"
        f"<article-title>{escape(title or f'The work that is numbered {number} here')}"
        f"</article-title><source>Crops</source><year>2001</year></element-citation></ref>"
    )


def article(body, doi="10.1000/a", title="On wheat", references=None, doctype=DOCTYPE):
    references = references or "".join(reference(number) for number in range(1, 10))
    identity = f'<article-id pub-id-type="doi">{escape(doi)}</article-id>' * bool(doi)
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>{doctype}<article><front><article-meta>{identity}'
        f"<title-group><article-title>{escape(title)}</article-title></title-group>"
        f"</article-meta></front><body>{body}</body><back><ref-list>{references}</ref-list></back>"
        "</article>"
    ).encode()


def wheat_article(number):
    """Every sentence is on wheat and one of three topics. Each article numbers the works anew."""
    rng = random.Random(number)
    order = rng.sample(range(9), 9)

    def sentences(count):
        for _ in range(count):
            topic, label = rng.choice(list(TOPICS)), rng.randint(1, 9)
            words = " or ".join([*rng.sample(TOPICS[topic], 3), *rng.sample(FILLERS, 3)])
            work = f"no{order[label - 1]}"
            yield f"In wheat, the {topic} is of {words}, as {work} has it [{cite(label)}]."

    body = "".join(
        f"<sec><title>{title}</title><p>{' '.join(sentences(6))}</p></sec>"
        for title in ("Introduction", "Results")
    )
    works = (reference(n + 1, f"The work that all know by its name no{order[n]}") for n in range(9))
    title = f"Wheat and {rng.choice(list(TOPICS))} in the {rng.choice(FILLERS)}"
    return article(body, f"10.1000/wheat.{number}", title, "".join(works))


MARKUP = "<script>alert(1)</script> *so* [x](javascript:alert(1)) {% a }"


def write_corpus(folder, count=12):
    folder.mkdir(exist_ok=True)
    for number in range(count):
        (folder / f"{number:03}.xml").write_bytes(wheat_article(number))
    body = f"<p>Some barley has {escape(MARKUP)} written all over it [{cite(1)}].</p>"
    odd = article(body, '10.1000/"><b>(odd)', MARKUP, reference(1, MARKUP))
    (folder / "markup.nxml").write_bytes(odd)
    return folder
