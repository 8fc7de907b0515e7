import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmsum.data.text import split_sentences, tidy_spacing, tokenize


@pytest.mark.parametrize(
    "sentences",
    [
        ["See et al. (2017) copy words.", "It helps, e.g. with names.", "Why?"],
        ["Dr. Okafor paid $3.50 in the U.S. on Monday.", '"It was cheap."', "He left."],
        ["the vote was close .", "mr. smith lost ( by 3 ) .", "see et al . agree ."],
        ["mr . smith won .", "he led , i.e . by 3 , in the u.s .", "it was close ."],
        ["It is fast w.r.t . LDA .", "Roots , stems etc . were cut .", "Leaves etc .", "We won ."],
        ["Mice got 5 mg i.v . daily .", "The dose was low .", "pH did not change ."],
        ["结果很好。", "我们继续。"],
    ],
)
def test_sentences_are_found_in_cased_and_tokenized_text(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_wrapped_lines_are_joined_and_paragraphs_are_not():
    assert split_sentences("A title\r\n\r\nOne long\r\nline.") == ["A title", "One long line."]


@given(st.text("ab A.?!\n\"'(),;3", max_size=60))
def test_splitting_tokenizing_and_tidying_lose_nothing_but_space(text):
    squeezed = "".join(text.split())
    for pieces in split_sentences(text), tokenize(text), [tidy_spacing(text)]:
        assert "".join("".join(pieces).split()) == squeezed


def test_tokenized_text_gets_ordinary_spacing():
    tokenized = "it 's \" fine \" ( about $ 5 , or 3 % ) , is n't it ?"
    assert tidy_spacing(tokenized) == "it's \"fine\" (about $5, or 3%), isn't it?"
