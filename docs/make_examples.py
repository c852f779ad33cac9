"""Write the made-up documents that the guides use: `python docs/make_examples.py FOLDER`.

The folder gets `Paperwork/`, with 400 letters and bills, and `office.mbox`, with 400 messages.
They are put together from a few phrases, so they are much easier to sort than real ones.
"""

import mailbox
import random
import sys
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

# For each kind of paper: its senders, its headings, and the sentences that its text is drawn from.
PAPERS = [
    (
        ["Gardenia Supplies", "City Water", "Northgate Energy", "Okafor Dental"],
        ["Invoice", "Your bill"],
        "The amount due is {amount}. Please pay within 14 days. The total includes VAT of 20%. "
        "Quote the invoice number with your payment. Thank you for your custom. Late payment costs a fee.",
    ),
    (
        ["Harbour Bank", "Millbrook Savings"],
        ["Account statement"],
        "Your closing balance is {amount}. Interest was credited to your account. "
        "Deposits and withdrawals are listed overleaf. Your overdraft limit is unchanged. "
        "Tell your branch of any transaction that you do not know.",
    ),
    (
        ["Oakleaf Mutual", "Beacon Assurance"],
        ["Policy renewal", "Your claim"],
        "Your annual premium is {amount}. The policy covers fire, theft and storm damage. "
        "An excess applies to each claim. Your cover continues unless you cancel. "
        "The insured property is named in the schedule.",
    ),
    (
        ["Linden School", "Riverside Choir"],
        ["Newsletter"],
        "The summer concert raised {amount}. Volunteers are welcome. Rehearsals start after the holidays. "
        "Bring a cake to the open day. We thank all the families who came.",
    ),
]

# For each subject of the mail: its number of messages, their subject lines, and their sentences.
SUBJECTS = [
    (
        40,
        ["The roof", "Water in the attic", "Quote from the builder", "Damp ceiling"],
        "The roof leaks again above the stairs. Rain came through the ceiling overnight. "
        "The builder wants to replace the tiles and the gutter. Scaffolding goes up next week. "
        "The surveyor found damp in the attic. We put buckets under the drip.",
    ),
    (
        120,
        ["Budget", "Quarterly figures", "Expenses"],
        "The forecast is above last year's. Please send your receipts by Friday. The auditor comes next week. "
        "We need a second quote before we order. Travel costs have doubled. The spreadsheet is up to date.",
    ),
    (
        120,
        ["Printer", "New laptops", "Network down"],
        "The printer jams again. Please change your password. The server restarts overnight. "
        "We will replace the old laptops. The backup failed twice. The cable runs above the ceiling.",
    ),
    (
        120,
        ["Lunch", "Summer party", "Friday"],
        "Shall we try the new cafe? I have booked a table for eight. The party is on the roof terrace. "
        "Rain is forecast, so bring a coat. Who brings the cake? There is water and juice in the kitchen.",
    ),
]
PEOPLE = ["Ann Lee <ann@example.org>", "Bob Ng <bob@example.org>", "Eva Roth <eva@example.org>"]


def some_sentences(sentences: str, chance: random.Random) -> str:
    choices = sentences.replace(". ", ".\n").replace("? ", "?\n").splitlines()
    return " ".join(chance.sample(choices, 3))


def some_time(chance: random.Random) -> datetime:
    return datetime(2024, 1, 1, 9) + timedelta(days=chance.randrange(730), minutes=chance.randrange(480))


def write_paperwork(folder: Path, chance: random.Random) -> None:
    folder.mkdir(parents=True)
    for number in range(1, 401):
        senders, headings, sentences = chance.choices(PAPERS, weights=[5, 2, 2, 1])[0]
        amount = f"£{chance.uniform(10, 900):.2f}"
        lines = [
            chance.choice(senders),
            f"{chance.choice(headings)} {1000 + number}",
            f"Date: {some_time(chance):%d %B %Y}",
            "",
            some_sentences(sentences, chance).format(amount=amount),
        ]
        (folder / f"scan-{number:03}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


def write_mail(path: Path, chance: random.Random) -> None:
    subjects = [(lines, sentences) for count, lines, sentences in SUBJECTS for _ in range(count)]
    chance.shuffle(subjects)
    box = mailbox.mbox(path)
    for number, (lines, sentences) in enumerate(subjects):
        message = EmailMessage()
        message["From"], message["To"] = chance.sample(PEOPLE, 2)
        message["Subject"] = chance.choice(lines)
        message["Date"] = format_datetime(some_time(chance))
        message["Message-ID"] = f"<{number}@example.org>"
        message.set_content(some_sentences(sentences, chance))
        box.add(message)
    box.close()


if __name__ == "__main__":
    target = Path(sys.argv[1])
    write_paperwork(target / "Paperwork", random.Random(1))
    write_mail(target / "office.mbox", random.Random(2))
