import pytest

from docman.text.document_date import written_date
from docman.text.legibility import is_noise


def date_of(text):
    written = written_date(text)
    return written and written.mention.day_first.isoformat()


@pytest.mark.parametrize(
    "line",
    [
        "2024-03-14",
        "2024/3/14",
        "14.03.2024",
        "14. 3. 2024",
        "14.03.24",
        "14/03/24 10:30",
        "03/14/2024",
        "14-03- 24 15:16",
        "Flat 5\nMarch 14, 2024",
        "14-MAR-24",
        "14MAR2024",
        "Thursday, March 14th, 2024",
        "Mar. 14 2024",
        "the 14th day of March, 2024",
        "Date: 20240314",
        "Köln, den 14. März 2024",
        "14. Maerz 2024",
        "Lyon, le 14 mars 2024",
        "Madrid, 14 de marzo de 2024",
        "14 de março de 2024",
        "Utrecht, 14 maart 2024",
        "Warszawa, dnia 14 marca 2024 r.",
        "14. maaliskuuta 2024",
        "2024. március 14.",
        "14 марта 2024 г.",
        "14 Μαρτίου 2024",
        "١٤ مارس ٢٠٢٤",
        "١٤/٠٣/٢٠٢٤",
        "2024年3月14日",
        "２０２４年３月１４日",
        "2024년 3월 14일",
        "14/03/2567",
    ],
)
def test_a_date_as_people_write_it(line):
    assert date_of(f"Harbour Supplies\n{line}\nThank you for your order.") == "2024-03-14"


@pytest.mark.parametrize(
    "text",
    [
        "Due date: 30 April 2024\nInvoice date: 14 March 2024",
        "Period 01.02.2024 - 29.02.2024\n14.03.2024\nPlease pay by 28.03.2024",
        "Geburtsdatum: 02.01.1970\nIhr Schreiben vom 20.02.2024\nBerlin, 14.03.2024",
        "Date of birth: 2 May 1970\nDate: 14 March 2024",
        "Date d'échéance : 30/04/2024\nDate de facture : 14/03/2024",
        "Invoice date   Due date\n14/03/2024   30/04/2024",
        "Due date   Invoice date\n30/04/2024   14/03/2024",
        "This amendment to the lease dated May 1, 2019 is made on March 14, 2024.",
        "The parties agree as follows. " * 900 + "\nSigned this 14th day of March 2024.",
    ],
    ids=lambda text: text[:30],
)
def test_the_documents_own_date_wins_over_others(text):
    assert date_of(text) == "2024-03-14"


@pytest.mark.parametrize(
    "text",
    [
        "Upgrade to version 1.2.10 first",
        "The server is 10.1.12.24",
        "Customer number\n20240314",
        "Sort code 20-11-75, account 12345678",
        "Call 01.23.45.67.89 today",
        "Valid until 14 March 2024",
        "Date: 31/02/2024",
        "We sold 12 boxes 2024 times",
        "The town grew slowly. " * 40 + "The bridge opened on 14 March 1924 amid cheers.",
    ],
    ids=lambda text: text[:30],
)
def test_other_numbers_and_days_are_not_its_date(text):
    assert date_of(text) is None


@pytest.mark.parametrize("line", ["~ ee", "|", "a i ae —", "wt} ;:, lll 4%", "2045678901", "eee ooo", ""])
def test_scanner_noise_is_told(line):
    assert is_noise(line)


@pytest.mark.parametrize(
    "line", ["Invoice", "HSBC", "MR. A.B.C. LTD", "Tax return 2024", "Invoice 2024-0317", "Für Sie", "請求書"]
)
def test_a_short_title_is_no_noise(line):
    assert not is_noise(line)


def test_long_runs_of_white_space_are_passed_over():
    gap = " " * 50_000
    assert date_of(f"1{gap}x 2 May{gap}x\nDate: 2024-03-14{'.' * 50_000}x") == "2024-03-14"
