import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmsum.survey.articles.article import MARK
from swarmsum.survey.articles.jats import Damaged, articles_in
from tests.survey.jats import article, cite

c = cite


def read(body, **options):
    (found,) = articles_in(article(body, **options))
    return found


def sentences(paragraph):
    """Each mark is shown with its works' numbers."""
    shown = []
    for sentence in read(f"<p>{paragraph}</p>").sentences:
        text = sentence.text
        for works in sentence.cites:
            text = text.replace(MARK, f"<{' '.join(str(place + 1) for place in works)}>", 1)
        shown.append(text)
    return shown


@pytest.mark.parametrize(
    ("paragraph", "expected"),
    [
        (f"Not so. It is so [{c(1)}]. Not this.", "It is so <1>."),
        (f"So {c(1, '[1]')}–{c(4, '[4]')}, {c(7, '[7]')}.", "So <1 2 3 4 7>."),
        (f"So [{c(2)}&ndash;{c(4)},{c(9)}] it is.", "So <2 3 4 9> it is."),
        (f"So [{c(2, '2–4')}] and [{c(6)}-8].", "So <2 3 4> and <6 7 8>."),
        ('So <xref rid="r1 r3" ref-type="bibr">1,3</xref>.', "So <1 3>."),
        (f"So ({c(1, '[1]')}, {c(2, '[2]')}).", "So <1 2>."),
        (f"So (reviewed in ref. {c(1)} and {c(3)}).", "So <1 3>."),
        (f"So [{c(1)}, and much else].", "So (<1>, and much else)."),
        (f"It is so.<sup>{c(1)},{c(3)}</sup> Not this.", "It is so <1 3>."),
        (f"As known,{c(2, '<sup>2</sup>')} it is 10<sup>6</sup>.", "As known <2>, it is 10⁶."),
        (f"Lee et al.<sup>{c(5)}</sup> saw E. coli. Not this.", "Lee et al. <5> saw E. coli."),
        (f"So ({c(1, 'Lee et al., 2001')}; {c(2, 'van Dam and Li, 1999a')}).", "So <1 2>."),
        (
            f"So (e.g., Lee &amp; Li, {c(1, '2001')}, {c(2, '2003')}; Wu {c(3, '1990')}).",
            "So <1 2 3>.",
        ),
        (f"So {c(1, '(Lee, 2001, p. 12)')}.", "So <1>."),
        (f"{c(1, 'Lee et al. (2001)')} saw it.", "Lee et al. <1> saw it."),
        (f"Lee ({c(1, '2001')}) saw it.", "Lee <1> saw it."),
        (f"A tool (BLAST; {c(1, 'Lee, 2001')}) does.", "A tool (BLAST) <1> does."),
        (f"So (unlike {c(1, 'Lee, 2001')}).", "So (unlike Lee <1>)."),
        ("It links nothing [2, 4–5], in [0, 1].", "It links nothing <2 4 5>, in [0, 1]."),
        (
            f"Take vitamin A. The dose (of Sigma Co. Kyoto. Japan) is low [{c(1)}].",
            "The dose (of Sigma Co. Kyoto. Japan) is low <1>.",
        ),
        (
            f'So (<xref rid="f1">Fig. 1</xref>) [{c(1)}].<fig><p>No [{c(2)}].</p></fig>',
            "So (Fig. 1) <1>.",
        ),
        (f"An &alpha;&nbsp;helix{MARK}\U000f0000 [{c(1)}].", "An α helix <1>."),
    ],
)
def test_a_citation_style(paragraph, expected):
    assert sentences(paragraph) == [expected]


def test_a_stop_after_a_citation_ends_the_sentence():
    assert sentences(f"So [{c(1)}]. mRNA too [{c(2)}].") == ["So <1>.", "mRNA too <2>."]


@given(st.lists(st.sets(st.integers(1, 9), min_size=1), min_size=1, max_size=5), st.data())
def test_any_numeric_style_gives_the_same_works(groups, data):
    inside, dash = (
        data.draw(st.booleans()),
        data.draw(st.sampled_from(["-", "–", " – ", "&mdash;"])),
    )
    frame = data.draw(st.sampled_from([" [%s].", " (%s).", ".<sup>%s</sup>", "<sup>%s</sup>."]))

    def printed(group):
        link = (lambda n: c(n, f"[{n}]")) if inside else c
        ends = [n for n in sorted(group) if not {n - 1, n + 1} <= group]
        joints = ["", *(dash if n - 1 in group else ", " for n in ends[1:])]
        text = "".join(joint + link(n) for joint, n in zip(joints, ends, strict=True))
        return f" {text}." if inside else frame % text

    found = sentences(" ".join(f"It is known{printed(group)}" for group in groups))
    assert found == [f"It is known <{' '.join(map(str, sorted(group)))}>." for group in groups]


@given(
    st.lists(
        st.sampled_from([*"[]().,;– ", "et al", "A", "and", c(1), c(3, "Li (2001)"), c(2, "[2]")])
    )
)
def test_every_mark_has_its_works_whatever_the_punctuation(parts):
    found = read(f"<p>{''.join(parts)}</p>").sentences
    assert all(each.text.count(MARK) == len(each.cites) for each in found)
    cited = {place + 1 for each in found for works in each.cites for place in works}
    assert cited >= {n for n in (1, 2, 3) if f'"r{n}"' in "".join(parts)}


def test_sections_and_positions():
    def section(title, inner="", kind=""):
        return f'<sec sec-type="{kind}"><title>{title}</title><p>Oh. So [{c(1)}].</p>{inner}</sec>'

    body = section("1. Background", section("Related work")) + section("Background")
    body += section("Materials and Methods", section("Results of a pilot"))
    body += section("Results and discussion") + section("What next?", kind="discussion")
    found = read(f"<p>So [{c(1)}].</p>{body}{section('Thanks')}")
    names = "introduction,introduction,related work,related work,methods,methods,results,discussion"
    assert [each.section for each in found.sentences] == [*names.split(","), "other"]
    assert [each[3:] for each in found.sentences[:2]] == [(1, 1), (2, 2)]
    assert found.passages["introduction"] == ["So.", "Oh.", "So."]


@pytest.mark.parametrize("tag", ["element-citation", "mixed-citation", "nlm-citation", "citation"])
def test_a_reference_in_each_element(tag):
    references = (
        f'<ref id="r1"><{tag}><name><surname>Li</surname><given-names>B</given-names></name>'
        '<person-group person-group-type="editor"><name><surname>No</surname></name></person-group>'
        "<article-title>On <italic>E. coli</italic>.</article-title><source>Cell</source>"
        "<year>2001a</year><volume>3</volume><fpage>4</fpage><lpage>9</lpage>"
        f'<pub-id pub-id-type="doi">10.1000/x(1)</pub-id></{tag}></ref>'
        f'<ref><{tag} id="r2">WHO (1999) A report. doi:10.1000/y.</{tag}></ref>'
    )
    found = read(f"<p>So [{c(2)}].</p>", references=references)
    assert found.works[0] == (
        "On E. coli",
        ("Li, B",),
        "2001",
        "Cell",
        "3",
        "4–9",
        "10.1000/x(1)",
        "",
    )
    assert (
        found.works[1].text.startswith("WHO (1999) A report.") and found.works[1].doi == "10.1000/y"
    )
    assert found.sentences[0].cites == [[1]]


def test_wrappers_namespaces_encodings_and_reviews():
    plain = article(f"<p>Café [{c(1)}].</p>", doctype="").decode()
    inner = plain.partition("?>")[2]
    review = f"<sub-article><front/><body><p>No [{c(2)}].</p></body></sub-article></article>"
    forms = [
        plain.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        plain.replace("UTF-8", "UTF-16").encode("utf-16"),
        plain.encode("utf-8-sig"),
        f"\n{plain}".replace("</article>", review).encode(),
        f"<set>{inner}</set>".replace("<article>", '<article xmlns="urn:jats">').encode(),
    ]
    for form in forms:
        assert articles_in(form) == articles_in(plain.encode())
    assert len(articles_in(f"<pmc-articleset>{inner}{inner}</pmc-articleset>".encode())) == 2


def test_an_article_without_a_doi_has_another_id():
    content = article("<p>So.</p>", doi="")
    pmc = content.replace(
        b"<title-group>", b'<article-id pub-id-type="pmc">12</article-id><title-group>'
    )
    assert articles_in(pmc)[0].id == "PMC12" and articles_in(pmc)[0].url.endswith("/PMC12/")
    assert articles_in(content)[0].id != read("<p>Not so.</p>", doi="").id


def test_nothing_is_fetched_or_read_from_disk(tmp_path):
    (tmp_path / "own.dtd").write_text('<!ENTITY secret "seen">')
    (tmp_path / "secret").write_text("seen")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.dtd"
        assert read(
            f"<p>So [{c(1)}].</p>", doctype=f'<!DOCTYPE article SYSTEM "{address}">'
        ).sentences
        for doctype in [
            f'<!DOCTYPE article SYSTEM "{tmp_path}/own.dtd">',
            f'<!DOCTYPE article [<!ENTITY % own SYSTEM "{tmp_path}/own.dtd"> %own;]>',
            f'<!DOCTYPE article [<!ENTITY secret SYSTEM "{tmp_path}/secret">]>',
            f'<!DOCTYPE article [<!ENTITY secret SYSTEM "{address}">]>',
        ]:
            with pytest.raises(Damaged):
                read(f"<p>So &secret; [{c(1)}].</p>", doctype=doctype)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_own_entities_expand_within_bounds():
    levels = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 11))
    doctype = f'<!DOCTYPE article [<!ENTITY e0 "ha">{levels}]>'
    assert read(f"<p>&e0; [{c(1)}].</p>", doctype=doctype).sentences[0].text == f"ha {MARK}."
    with pytest.raises(Damaged, match="amplification"):
        read("<p>&e10;</p>", doctype=doctype)
