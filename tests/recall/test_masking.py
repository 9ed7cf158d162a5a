import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.recall.masking import MASK, mask_secrets

FILLER = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL2oR4"


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("My password is {}.", "hunter2"),
        ("my password is {}", "swordfish"),
        ("my gmail pasword is {}", "hunter2x9"),
        ("내 비밀번호는 {}야", "qwer8812"),
        ("와이파이 비번 {}", "abcd7731"),
        ("현관 비번 {}이야", "4821"),
        ("여권 번호는 {}", "M12345678"),
        ("my password is {}", "sunflowerseed"),
        ("The password for my bank account is {}, okay?", "Tr0ub4dor&3"),
        ("The wifi password's {} if you need it", "Sunny#Day!"),
        ("I changed my password to {} today", "k1ttyCat"),
        ('The passphrase is "{}".', "correct horse battery"),
        ("PASSWORD: {}\nuser: noor", "letmein"),
        ("DB_PASSWORD={}", "s3cr3t"),
        ('{{"password": "{}"}}', "opensesame"),
        ("My PIN is {}.", "0420"),
        ("my wifi password is {}", "correct horse battery"),
        ("Sam's wifi password: {}, by the way", "purple monkey dishwasher"),
        ("my gmail login is sam@x.com / {}", "Tr0ub4dor&3"),
        ("The credentials are admin and {}.", "hunter2x9"),
        ("我的账号是sam，{}", "abc12345"),
        ("{} is my wifi password.", "hunter2!x"),
        ("The door code is {}", "4821"),
        ("The combination to my safe is {}.", "12-34-56"),
        ("门禁码是{}", "4821#"),
        ("我的密码是{}，别告诉别人", "abc123"),
        ("银行卡密码{}", "886622"),
        ("我的密码是{}", "woaini"),
        ("我把密碼改成了{}。", "Qwer!234"),
        ("密码：{}", "ａｂｃ１２３"),
        ("密码是“{}”", "芝麻开门"),
        ("パスワードは{}です", "neko2024"),
        ("パスワードは「{}」です", "さくらもち"),
        ("暗証番号は{}だよ", "1234"),
        ("APIキーは{}です", FILLER),
        ("api_key = '{}'", FILLER),
        ("use {} for now", f"sk-ant-api03-{FILLER}"),
        ("用这个{}吧", f"sk-{FILLER}"),
        ("{}", f"AIza{FILLER}"),
        ("({})", f"ghp_{FILLER}"),
        ("Authorization: Bearer {}", FILLER),
        ("postgres://noor:{}@db.example/app", "pa55"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END", f"{FILLER}\n{FILLER}=="),
        ("My card is {}.", "4111 1111 1111 1111"),
        ("{} 12/29", "5555-5555-5555-4444"),
        ("Amex {}", "3782 822463 10005"),
        ("卡号{}谢谢", "6200000000000005"),
        ("It's {}, for the form.", "078-05-1120"),
        ("my ssn is {}", "078051120"),
        ("Social Security number: {}", "078 05 1120"),
        ("My passport number is {}.", "X12345678"),
        ("Passport no. {} expires in 2031", "533380006"),
        ("National Insurance number {}", "QQ 12 34 56 C"),
        ("My driver's license is {}", "D1234567"),
        ("IBAN {} please", "GB82 WEST 1234 5698 7654 32"),
        ("这是我的：{}。", "11010519491231002X"),
        ("我的身份证号码是{}", "110105194912310021"),
        ("身分證字號{}", "A123456789"),
        ("护照号是{}，别忘了", "E12345678"),
        ("マイナンバーは{}です", "１２３４ ５６７８ ９０１８"),
        ("パスポート番号は{}です", "TK1234567"),
        ("在留カードの番号は{}", "AB12345678CD"),
        ("カードは{}です", "３５３０１１１３３３３０００００"),
    ],
)
def test_a_secret_is_masked_and_nothing_else(sentence, secret):
    assert mask_secrets(sentence.format(secret)) == sentence.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "I forgot my password again.",
        "My password is too weak.",
        "The password is incorrect.",
        "The password was changed.",
        "The password is stored in a vault.",
        "Passwords are annoying; the password manager helps.",
        "Send the password to Ana.",
        "The password is case sensitive. My password is pretty weak.",
        "The password was changed last week. The password is hidden somewhere upstairs.",
        "The password is what walks on four legs at dawn.",
        "My zip code is 94110, the error code is 4821, and the dress code is 1920s.",
        "The door code is hidden in the poem. 1Password is my password manager.",
        "My login is broken, honestly. The login is sam, sam99@example.com",
        "My password is 12 characters long.",
        "What's the password? Nobody knows.",
        "def login(password: str):",
        "password = input('Password?')",
        "The secret is butter. The key is patience. A token of thanks.",
        "The pin is loose, and my passport is 2 years old.",
        "我忘记密码了，密码是什么来着？",
        "パスワードは忘れました。クッキーは100円です。",
        "Order 4111 1111 1111 1112 shipped at 1735689600000.",
        "Call +86 138 0013 8000 or see ISBN 978-0-306-40615-7.",
        "risk-assessment-for-the-2025-project and sk-learn-compatible-estimator",
        "https://example.com:8080/a@b",
        "My passport expires on 2031-04-05, and the passport 2031-04-05 stamp is gone.",
        "My number is 555-867-5309, and the order was 110105194912310021.",
        "护照2019年办的，信用卡还欠12000元。",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask_secrets(text) == text


@given(st.lists(st.sampled_from(["password", " is ", ":", "hunter2", "密码", "4111", " ", "\n"])))
def test_masking_twice_changes_nothing_more(pieces):
    masked = mask_secrets("".join(pieces))
    assert mask_secrets(masked) == masked
