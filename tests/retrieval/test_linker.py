import pytest

from fever_pipeline import Claim, FeverError, Pipeline


@pytest.mark.parametrize(
    ("claim", "page"),
    [
        ("Mercury is a liquid metal.", "Mercury_-LRB-element-RRB-"),
        ("Mercury is close to the Sun.", "Mercury_-LRB-planet-RRB-"),
        ("Titanic struck an iceberg.", "Titanic"),
        ("Titanic is a film that stars Kate Winslet.", "Titanic_-LRB-1997_film-RRB-"),
        ("gabriel garcia marquez sang", "Gabriel_Garci\u0301a_Ma\u0301rquez"),
        ("ROALD DAHL'S DOG BARKED", "Roald_Dahl"),
        ("Rould Dahl liked Mars.", "Roald_Dahl"),
        ("Penguins sing.", "Penguin"),
        ("Ringo Starr drummed.", "The_Beatles"),
        ('text:krill AND ( "whale* -', "Blue_whale"),
    ],
)
def test_best_page(claim, page):
    assert Pipeline().retrieve([Claim(1, claim)])[0][0] == page


def test_pages_that_the_best_sentence_names_are_added():
    assert "Warsaw" in Pipeline().retrieve([Claim(1, "Marie Curie was born abroad.")])[0]


def test_nothing_matches():
    assert Pipeline().retrieve([Claim(1, "Zzyzx qwv."), Claim(2, "?!")]) == [(), ()]


def test_pages_from_another_index_are_an_error():
    with pytest.raises(FeverError, match="'Nowhere' is not in the index"):
        Pipeline().select([Claim(1, "A claim.")], [["Nowhere"]])


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("bm26", "no retriever"),
        ("no_such:stage", "Cannot load"),
        ("builtins:dict", "not a Retriever"),
    ],
)
def test_unknown_stages(choice, message):
    with pytest.raises(FeverError, match=message):
        Pipeline(retriever=choice).retrieve([Claim(1, "A claim.")])
