"""Card and phone numbers are replaced however their issuer or country writes them, and other numbers stay."""

from random import Random

import phonenumbers
import pytest
from phonenumbers import PhoneNumberFormat, PhoneNumberType
from stdnum import luhn

from zeref.guards.privacy import Scanner

SCANNER = Scanner()
ISSUED = [("5018", 12), ("6759", 12), ("4", 13), ("36", 14), ("37", 15), ("2131", 15), ("1800", 15), ("2200", 16)]
ISSUED += [("4", 16), ("6011", 16), ("62", 17), ("6304", 18), ("4", 19), ("62", 19)]


def card(prefix, length, chance):
    body = prefix + "".join(chance.choices("0123456789", k=length - len(prefix) - 1))
    return body + luhn.calc_check_digit(body)


def in_fours(digits, separator):
    return separator.join(digits[at : at + 4] for at in range(0, len(digits), 4))


def examples(form):
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        for kind in (PhoneNumberType.FIXED_LINE, PhoneNumberType.MOBILE):
            number = phonenumbers.example_number_for_type(region, kind)
            if number and len(str(number.national_number)) >= 7:
                yield phonenumbers.format_number(number, form)


def missed(sentence, values, placeholder):
    return [value for value in values if SCANNER.scrub(sentence.format(value)) != sentence.format(placeholder)]


@pytest.mark.parametrize("sentence", ["Paid with {}, twice", "It failed for card {}.", "{} is her Visa"])
def test_a_card_of_any_length_is_replaced(sentence):
    cards = [card(*issued, Random(seed)) for issued in ISSUED for seed in range(3)]
    forms = [in_fours(digits, separator) for digits in cards for separator in ("", " ", "-")]
    assert not missed(sentence, forms, "{card number}")


def test_a_card_in_groups_needs_no_label_and_a_labelled_one_no_checksum():
    grouped = [in_fours(card(*issued, Random(1)), " ") for issued in ISSUED]
    assert not missed("It was {} again", grouped, "{card number}")
    assert not missed("Credit card number: {}", ["9" + "12" * 7], "{card number}")


def test_the_expiry_after_a_card_does_not_hide_it():
    for digits in (card("4", 16, Random(1)), in_fours(card("4", 16, Random(1)), " ")):
        assert SCANNER.scrub(f"Use {digits} 12/29 then") == "Use {card number} 12/29 then"


def test_every_countrys_international_number_is_replaced():
    for form in (PhoneNumberFormat.INTERNATIONAL, PhoneNumberFormat.E164):
        assert not missed("Ana is on {} today", examples(form), "{phone number}")


@pytest.mark.parametrize("sentence", ["Her phone is {} now", "Call the site manager on {}.", "Ana: {} (mobile)"])
def test_every_countrys_national_number_is_replaced_beside_a_word_for_phones(sentence):
    written = [number for number in examples(PhoneNumberFormat.NATIONAL) if not number.isdigit()]
    assert not missed(sentence, written, "{phone number}")


def test_a_national_layout_that_no_amount_has_needs_no_label():
    numbers = ["030 123456", "01512 3456789", "8 (912) 345-67-89", "081234 56789", "070-123 45 67", "06 12345678"]
    numbers += ["0501 234 56 78", "(02) 1234 5678", "131 2345 6789", "612 34 56 78", "011 15-2345-6789", "0812-345-678"]
    assert not missed("Ana is on {} today", numbers, "{phone number}")


@pytest.mark.parametrize(
    "text",
    [
        "The table has 512 345 678 rows, and 1 234 567 890 in all",
        "Each call scans 2 500 000 rows",
        "The call on 2026-03-14 and the one on 14.03.2026 failed",
        "The call at 2026-03-14 10:30 failed",
        "Mobile builds use ports 30000-32767",
        "Retry after 10 20 40 80 160 seconds",
        "Use sizes 128 256 512 1024",
        "The mobile app is at 10.20.30.40, version 120.0.6099.109",
        "Contact support about ticket 2024-123456",
        "See CVE-2021-44228 and ISBN 978-3-16-148410-0",
        "The balance moved by +1250000 and +12.345678",
        "The ring is oklch(0.552 0.016 285.938), and the text model takes 256/384/1024",
        "The modes are 0644 0755",
        "Use the test card 4242 4242 4242 4242 in the sandbox",
    ],
)
def test_other_numbers_stay(text):
    assert SCANNER.scrub(text) == text


@pytest.mark.parametrize("sentence", ["The counter reached {}", "The payment log holds {} bytes", "Payment id {}"])
def test_plain_large_numbers_stay_even_with_the_checksum_of_a_card(sentence):
    numbers = [card(prefix, length, Random(1)) for prefix in "1459" for length in (10, 12, 13, 17, 18, 19)]
    assert [number for number in numbers if number not in SCANNER.scrub(sentence.format(number))] == []
