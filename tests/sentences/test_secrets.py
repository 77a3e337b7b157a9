import base64
import random
import string
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import iban, luhn

from sentences.secrets import contains_secret, redact


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def card(prefix, length):
    body = prefix + noise(length - len(prefix) - 1, string.digits)
    return body + luhn.calc_check_digit(body)


def account(country, number):
    return country + iban.calc_check_digits(f"{country}00{number}") + number


def grouped(value, separator=" "):
    return separator.join(value[n : n + 4] for n in range(0, len(value), 4))


def segment(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


HEX = "0123456789abcdef"
PEM = "PRIVATE " + "KEY-----"
SELF_EVIDENT = [
    *(f"ma_{kind}_" + noise(43) for kind in ("app", "agent", "user", "op", "link", "invite")),
    "ma_app_" + "a-b_" * 10 + "abc",
    "ghp" + "_" + noise(36),
    "glpat" + "-" + noise(20),
    "AK" + "IA" + noise(16, string.ascii_uppercase + "234567"),
    "sk" + "_live_" + noise(24),
    "sk" + "-proj-" + noise(48),
    "hf" + "_" + noise(34, string.ascii_letters),
    "AI" + "za" + noise(35),
    "SK" + noise(32, HEX),
    "-".join(["xoxb", "1" * 12, "2" * 12, noise(24)]),
    ".".join([segment('{"alg":"HS256"}'), segment('{"sub":"someone"}'), noise(43)]),
    f"-----BEGIN RSA {PEM}\n{noise(64)}\n{noise(9)}\n-----END RSA {PEM}",
    noise(40),
    "Tr0ub4" + "dor&3",
    card("4", 16),
    grouped(card("51", 16)),
    grouped(card("6011", 16), "-"),
    card("37", 15),
    account("DE", "370400440532013000"),
    grouped(account("GB", "WEST12345698765432")),
    grouped(account("NO", "86011117947")),
    "-".join(["536", "90", "4399"]),
    "390.533." + "447-05",
    "12345678" + "Z",
    "RSSMRA85" + "T10A562S",
    "131052" + "-308T",
    "11010519" + "491231002X",
    "AB 12 34" + " 56 C",
]


@pytest.mark.parametrize("secret", SELF_EVIDENT, ids=lambda secret: secret[:8])
@pytest.mark.parametrize("frame", ["Keep {} for later.", "{}", "请记住{}谢谢", "キーは{}です"])
def test_self_evident_secret_is_redacted_and_its_surroundings_kept(secret, frame):
    assert contains_secret(frame.format(secret))
    assert redact(frame.format(secret)) == frame.format("[redacted]")


@pytest.mark.parametrize(
    ("frame", "value"),
    [
        ("My password is {}.", "sunshine"),
        ("My password is {}.", "password1"),
        ("The password for the shared inbox is {} and it rarely changes.", "blue_heron"),
        ("She changed her password to {} last week.", "Maple2031"),
        ("Uses {} as his password everywhere.", "hunter22"),
        ("The passphrase is {}.", "velvet otter candle brook"),
        ('The wifi password is "{}".', "open the gate"),
        ('The password\'s "{}".', "open sesame"),
        ("The temporary password we gave him is {}", "welcome"),
        ("The encryption key for backups: {}", "velvet-otter-candle-brook"),
        ("The code to get into the office is {}.", "5591"),
        ("Der Code für die Haustür ist {}.", "4711"),
        ("Le code de l'immeuble est {}.", "45B12"),
        ("Her account number at the bank is {}.", "44556677"),
        ("pw: {}", "tulips99"),
        ("DB_PASSWORD={}", "s3cretvalue"),
        ('{{"password": "{}", "user": "ada"}}', "letmein"),
        ("dbPassword = '{}'", "letmein"),
        ("The admin login is root / {}", "toor1234"),
        ("Logs in to the portal with {}.", "Winter2030"),
        ("postgres://app:{}@db.example.com/main", "swordfish"),
        ("redis://:{}@cache:6379", "p@ss"),
        ("curl -u ada:{} https://example.com", "swordfish"),
        ("Authorization: Basic {}", segment("ada:swordfish")),
        ("Her PIN is {}.", "4821"),
        ("Her PIN is {}.", "0000"),
        ("Her PIN is {}.", "four eight two one"),
        ("{} is the garage code.", "7731"),
        ("The code for the side gate is {}.", "1974#"),
        ("The safe's combination is {}.", "12-34-56"),
        ("CVV {}", "318"),
        ("The wifi is {}.", "kettle2031"),
        ("Her MPIN is {}.", "440921"),
        ("Shed padlock: {}", "0912"),
        ("Punch in {} to get into the yard.", "5512"),
        ("Use {} to log in.", "falcon77"),
        ("His UAN is {}.", "100234567891"),
        ("The BSB is {}.", "062-111"),
        ("The verification code was {}.", "448 201"),
        ("A backup code is {}.", "8f3k-29dk"),
        ("The authenticator seed for the team login is {}.", noise(16, string.ascii_uppercase)),
        ("The API key for the weather service is {}.", noise(32, HEX)),
        ("The licence key is {}.", "7HQ2K-9XW4M-PL3D8-ZZ41C"),
        ("Seed phrase: {}", "ripple canyon oak ladder mango frost velvet tiger orbit"),
        ("The answer to her security question is {}.", "Oak Hill"),
        ("Mother's maiden name is {}.", "Kowalski"),
        ("Passport number is {}.", "X4821937"),
        ("Her BSN is {}.", "111222333"),
        ("His SSN is {}.", "536904399"),
        ("Mi contraseña es {}.", "mariposa"),
        ("Mon mot de passe est {}.", "soleil2030"),
        ("Das WLAN-Passwort lautet {}.", "Sommerregen"),
        ("A senha do banco é {}.", "482193"),
        ("Мой пароль {}", "zima2030"),
        ("我的密码是{}，别忘了", "lanhua88"),
        ("パスワードは{}です", "sakura"),
        ("暗証番号は{}です", "4821"),
        ("비밀번호는 {}입니다", "bom2030x"),
        ("She logs in with {}.", "hunter2"),
        ("{} opens the garage.", "4821"),
        ("{} unlocks the studio.", "3318"),
        ("The code for my phone is {}.", "4821"),
        ("The bike lock is {}.", "3-9-1-7"),
        ("The number on the back is {}.", "552"),
        ("The zip file opens with the word {}.", "winter"),
        ("{} ist mein Passwort.", "Sommer2024"),
        ("Mit {} geht die Haustür auf.", "4471"),
        ("La alarma se desactiva con {}.", "4490"),
        ("Su respuesta de seguridad es {}.", "Firulais"),
        ("Le mot de passe du wifi c'est {}.", "baguette"),
        ("Mon numéro de compte est {}.", "00012345678"),
        ("Digita {} per aprire il cancello.", "3310"),
        ("Ela entra no sistema com {}.", "praia123"),
        ("Kata sandinya adalah {}.", "matahari"),
        ("Nomor rekening saya {}.", "5550192837"),
        ("ガレージは{}で開きます。", "５５１２"),
        ("秘密の質問の答えは{}です。", "タマ"),
        ("{}로 로그인해요.", "love1234"),
        ("계좌번호 {}", "110-555-019283"),
        ("我把密码改成了{}。", "hua2024"),
        ("{}是我家门锁密码。", "8821"),
        ("Mis códigos de respaldo: {}", "4412-9981"),
        ("We call the weather API with {}.", noise(32, HEX)),
        ("我们用{}调用天气接口。", noise(32, HEX)),
        ("Billing authenticates with {}.", "123e4567-e89b-12d3-a456-426614174000"),
        ("{}", "ripple canyon oak ladder mango frost velvet tiger orbit lemon pencil river"),
        ("{}", "ripple canyon oak ladder mango oak velvet tiger orbit lemon ripple river"),
    ],
)
def test_labelled_secret_is_redacted(frame, value):
    assert redact(frame.format(value)) == frame.format("[redacted]")


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("My pаsswоrd is tulips99, café", "My pаsswоrd is [redacted], café"),
        ("My pass\u200bword is tul\u200bips99 ok", "My pass\u200bword is [redacted] ok"),
        ("ﬁne: ＰＩＮ ４８２１ ok", "ﬁne: ＰＩＮ [redacted] ok"),
        ("PIN ٤٨٢١", "PIN [redacted]"),
    ],
)
def test_disguise_does_not_hide_a_secret(text, redacted):
    assert redact(text) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "The password is rotated every 90 days.",
        "The password is stored in 1Password.",
        "Passwords are hashed with argon2id and need 12+ characters.",
        "The password is required.",
        "The API key is read from the STRIPE_SECRET_KEY variable.",
        "The token budget is 4096.",
        "The primary key is a UUID.",
        "PINs are 6 digits, and the PIN pad was replaced in 2021.",
        "Pin ubuntu to 2204 in the build.",
        "The seed phrase is kept offline in the bank vault.",
        "The security question is optional.",
        "The dress code is casual and the area code is 617.",
        "Login is handled by Auth0.",
        "Her passport expires on 2031-04-12.",
        "Order 4111111111111112 shipped at 1735689600000.",
        "Call +1 202 555 0188 or 020 7946 0000.",
        f"Fixed in commit {noise(40, HEX)}.",
        "Request 123e4567-e89b-12d3-a456-426614174000 failed.",
        f"https://docs.example.com/document/d/{noise(44)}/edit",
        f'"integrity": "sha512-{noise(86)}=="',
        "AbstractSingletonProxyFactoryBean2Configuration",
        'password = request.POST["password"]',
        "def login(user: str, password: str) -> Token:",
        "connect(user=name, password=password, token=self.token)",
        'fields = ("username", "password1", "password2")',
        "postgres://app:${DB_PASSWORD}@db/main",
        "Authorization: Bearer <token>",
        "The password is [redacted].",
        "Guarda la contraseña en un gestor.",
        "密码每三个月更换一次。",
        "Passwords are kept in 1Password.",
        "Never hardcode API keys; use process.env.API_KEY",
        "Das Passwort ist geheim.",
        "La contraseña es confidencial.",
        "Le mot de passe est chiffré.",
        "La password è scaduta.",
        "Kata sandi adalah rahasia.",
        "パスワードはBitwardenで管理している。",
        "비밀번호는 Chrome에 저장되어 있다.",
        "Lives on MG Road, Bengaluru, PIN code 560001.",
        "Her frequent flyer card number is 123456789.",
        "我的常旅客卡号是CA555019274。",
        "Password resets go through helpdesk on 020 7946 0000.",
        "The gate opens at 0900.",
        "My alarm is set to 0630.",
        "The store opened with 1200 products.",
        "O servidor abre a porta 5432.",
        "Erasure request 1234567F",
        "Ticket SIN-925740",
        "Buys apples, milk, bread, eggs, butter, cheese, rice, pasta, onions, garlic, salt, pepper",
        f"Call the API with trace id {noise(32, HEX)}.",
        f"The API was fixed with {noise(40, HEX)}.",
        f"19:meeting_{noise(48)}@thread.v2",
        f"a:1{noise(90)}",
        f"The conversation id is {noise(32)}.",
        pytest.param("word " * 400, id="one word repeated"),
        "happy birthday dear friend " * 6,
    ],
)
def test_ordinary_prose_and_code_are_untouched(text):
    assert not contains_secret(text)
    assert redact(text) == text


def test_random_references_are_never_secrets():
    chance = random.Random(0)
    for _ in range(5000):
        reference = uuid.UUID(int=chance.getrandbits(128), version=4)
        ulid = "01" + "".join(chance.choices("0123456789ABCDEFGHJKMNPQRSTVWXYZ", k=24))
        for text in (reference.hex[:8].upper(), str(reference), ulid):
            assert not contains_secret(text), text


def test_every_secret_in_a_long_text_is_redacted():
    turn = "Some ordinary words. " * 50 + "My PIN is {0}, and my card is {1}.\n"
    text = turn.format("4821", card("4", 16)) * 25
    assert redact(text) == turn.format("[redacted]", "[redacted]") * 25


@given(
    st.lists(st.sampled_from(["pin ", "password", " is ", '"', "4821", "ﬁ", "密码"]) | st.text())
)
def test_text_changes_exactly_when_it_holds_a_secret(pieces):
    text = "".join(pieces)
    assert (redact(text) != text) == contains_secret(text)
