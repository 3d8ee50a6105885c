"""Turns of phrase that do the same job in both languages, so that what is learnt in one carries to the other."""

import re

from streams.text.language import Language
from summarizer.patterns import Patterns

_CUES = {
    "new topic": (
        r"\b(?:move on|moving on|go on (?:to|with)|next (?:item|topic|point|thing|one|question|up|is|we)|on the agenda|"
        r"(?:let's|let us|shall we|we'll|i'll|we can|we're gonna|like to) (?:now |just )?"
        r"(?:start|begin|talk|look|turn|hear|go)|(?:turn|come) (?:now )?to|now (?:we|let|for|the|i)|over to|"
        r"presentation)\b|^(?:\w+,? ){0,2}(?:next|finally|lastly)\b",
        r"^.{0,8}(?:次(?:に|は|の(?:議題|話|件|項目))|続いて|続きまして|さて|最後に|まず|初めに|最初に|ところで|"
        r"そういえば)|議題|(?:移り|移ら|始め|はじめ|入り|いき|行き)(?:ましょう|たい)|移ります|プレゼン|"
        r"について(?:です|伺|お伺|質問|話し|ですが)",
    ),
    "subject": (
        r"^(?:\w+,? ){0,3}(?:what about|how about|as for|regarding|about the)\b",
        r"^.{0,14}(?:(?:なん|の件|の話|について)ですが|(?:なん|の件)ですけど|はどう(?:しま|なって|する)|"
        r"ってどうなって)",
    ),
    "wrapping up": (
        r"\b(?:that's (?:it|all|about it)|that was (?:it|my)|any (?:other |more |further )?questions|"
        r"anything else|thank(?:s| you))\b",
        r"以上です|(?:他|ほか)に(?:何か|なにか)|質問は(?:あり|ござい)|ありがとう|ということで|ここまで|(?:所見|見解|答弁)を(?:お?伺|求)",
    ),
    "starting": (
        r"^(?:okay|ok|alright|right|so|now|well then|'kay)\b",
        r"^(?:では|それでは|じゃあ?|さて|はい、(?:では|それ))",
    ),
    "deciding": (
        r"\b(?:decid\w+|decision|agreed|settled|conclu\w+|go(?:ing)? (?:for|with)|stick(?:ing)? (?:to|with))\b",
        r"決[めまるり定]|結論|合意|採用|(?:こと|方向|それ|これ)[にで](?:し|いき|行き|進め)|にしましょう",
    ),
    "proposing": (
        r"\b(?:let's|we (?:could|can|might)|how about|what if|maybe we|suggest\w*|propos\w+|idea)\b",
        r"ましょう|たらどう|[はて]どうで|ませんか|提案|アイデ[アィ]|[たい]ほうが|[たい]方が|ばいい|たらいい|できるでしょう",
    ),
    "obliging": (
        r"\b(?:should\w*|must|ha(?:ve|s) to|needs?|got to|gotta|supposed to|requir\w+|important)\b",
        r"べき|必要|[なね](?:ければ|くては|きゃ|いと)|要る|要り|重要|大事|大切|求め",
    ),
    "wanting": (
        r"\b(?:wants?|wanna|'d like|would like|aim|goal|prefer\w*)\b",
        r"[きぎしちにびみりえけせてねめれい]たい|欲しい|ほしい|目標|目指|目的",
    ),
    "future": (r"\b(?:will|gonna|going to)\b|'ll\b", r"予定|つもり|ことになり|ておきます|でしょう"),
    "opinion": (r"\bi (?:\w+ )?(?:think|thought|guess|feel|believe|suppose)\b", r"と思|と考え|気がし"),
    "hedging": (
        r"\b(?:maybe|perhaps|probably|might|don't know|dunno|not sure)\b",
        r"かも|たぶん|多分|恐らく|おそらく|[分わ]か(?:りません|らな)",
    ),
    "reason": (r"\b(?:because|'cause|since)\b", r"なぜなら|ので|から[、。で]|ため"),
    "negation": (r"\b(?:no|not|never)\b|n't\b", r"ない|ません|なかった|いいえ"),
    "we": (r"\b(?:we|our|us)\b", r"我々|われわれ|私たち|私達|うちの|弊社|当社"),
    "I": (r"\b(?:i|my|me)\b", r"私[はがのも、]|僕|ぼく|俺|わたし[はがのも、]"),
    "you": (r"\b(?:you|your)\b", r"あなた|皆さん|みなさん|ください|下さい|もらえ|いただけ"),
    "number": (
        r"\p{Nd}|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|twenty|thirty|"
        r"forty|fifty|hundred|thousand|million|percent)\b",
        r"\p{Nd}|[二三四五六七八九十百千万億]",
    ),
    "agreeing": (
        r"^(?:yeah|yes|yep|right|okay|exactly|sure|true|good|mm-hmm)\b",
        r"^(?:はい|ええ|うん|そう(?:です|だ|そう)|なるほど|たしかに|確かに|いいです)",
    ),
}
CUES = tuple(_CUES)
_PATTERNS = {
    "en": Patterns(english for english, _ in _CUES.values()),
    "ja": Patterns(japanese for _, japanese in _CUES.values()),
}


def find_cues(text: str, language: Language) -> bytearray:
    """For each of `CUES`, 1 if the text has it."""
    found = bytearray(len(CUES))
    text = text.lower().replace("’", "'").replace("you know", "y know")  # That filler speaks to nobody.
    for index in _PATTERNS[language].found_in(text):
        found[index] = 1
    return found


_LEAD_IN = r"(?:(?:では|それでは|じゃあ?|さて|はい|えー|ええと|そうだ|ところで|まず)、?)*"
_NEXT_ITEM = re.compile(
    rf"^{_LEAD_IN}(?:次[には]|次の(?:議題|話題|件|項目)|続いて|続きまして|最後[には])"
    r".{0,40}(?:です|ます|ましょう|たい|けど|が)|に移り(?:ます|ましょう|たい)"
)
_NEW_SUBJECT = re.compile(
    rf"^{_LEAD_IN}[^、。]{{1,12}}?(?:(?:なん|の件|の話|について)です(?:が|けど)|はどうしましょう|ってどうなって)"
)


def announcement(text: str) -> float:
    """How much likelier a Japanese set phrase makes a new topic. It stands in for wording that was never learnt."""
    return 0.35 if _NEXT_ITEM.search(text[:200]) else 0.25 if _NEW_SUBJECT.search(text[:200]) else 0.0
