"""Speech that says nothing: back-channels, and a recogniser's loops and phantom phrases."""

import re
import unicodedata

from summarizer.patterns import Patterns

_LOOP = re.compile(r"(\D{1,60}?)\1{3,}")
_SHORT_LOOP = re.compile(r"(\D{1,5}?)\1\1\1")
_SOUND = re.compile(
    r"[\[［【(（]\s*(?:音楽|拍手|笑い?声?|無音|music|applause|laughter|silence|blank_audio|inaudible)\s*[\]］】)）]|♪",
    re.I,
)
# What Whisper and its like invent in silence, having learnt from video subtitles.
_PHANTOM = re.compile(
    r"(?:(?:最後まで)?ご(?:視聴|覧)(?:いただき(?:まして)?|頂き)?、?ありがとうございま(?:した|す)"
    r"|(?:よろしければ|ぜひ)?(?:高評価[と、]?)?チャンネル登録(?:[と、]?高評価)?[をも]?(?:よろしく)?お願い(?:いた)?します"
    r"|次(?:の動画|回)で(?:また)?お会いしましょう|字幕(?:作成|提供|視聴)[^。]*"
    r"|\bthanks?(?: you)?(?: so much| all)? for watching\s*(?:[.!]|$)"
    r"|\b(?:please (?:like and )?|don't forget to (?:like and )?|like and )subscribe"
    r"(?: to (?:my|our|the) channel)?\s*(?:[.!]|$)"
    r"|\bsee you in the next video|^(?:subtitles|captions|captioned|transcribed) by .*)[。.!！]*",
    re.I,
)
_INVENTED = Patterns(f"(?i){each.pattern}" for each in (_SOUND, _PHANTOM))
_RESPONSES = (
    "はい はあ ええ うん うーん ううん ふーん ふん ふう へえ へー ほう ほお おお おー ああ あー あ え えー "
    "えーと えーっと えっと ん んー ー っ ぇ そう そっか です でした だ ね ねえ よ か な なあ なるほど "
    "たしかに 確かに まあ あの その いや ほんと 本当 に いい 分かりました わかりました 了解 承知しました "
    "ありがとうございます ありがとうございました ありがとう よろしく お願いします すみません オーケー "
    "どうも では じゃあ で それで "
    "yeah yes yep yup okay ok kay right alright mm hmm hm mhm uh um huh ah oh aye sure well so and good great fine "
    "cool nice true exactly indeed absolutely definitely thanks thank you see i that s it is very all know mean wow "
    "sorry like"
)
_WORDS = frozenset(_RESPONSES.split())
_JAPANESE = tuple(word for word in _WORDS if not word.isascii())
_RUN = re.compile(r"[^\W_]+")


def denoise(text: str) -> str:
    """The text without phantom phrases, and with each loop said once. If it was mostly a loop, nothing."""
    if _INVENTED.found_in(text):
        text = _PHANTOM.sub("", _SOUND.sub("", text))
    once = text
    if _may_loop(spaced := f"{text} "):
        once = _LOOP.sub(lambda loop: loop[1] if any(map(str.isalpha, loop[1])) else loop[0], spaced)
        if len(text) > 20 and 2 * len(once) < len(text):
            return ""
    return " ".join(once.split())


def _may_loop(text: str) -> bool:
    """Far quicker than `_LOOP`. One of these samples starts within the first 11 characters of any long loop."""
    for start in range(0, len(text) - 13, 11):
        sample, again = text[start : start + 8], start + 5
        while (again := text.find(sample, again + 1, start + 68)) >= 0:
            if text.startswith(text[start : start + 3 * (again - start) - 10], again):
                return True
    return _SHORT_LOOP.search(text) is not None


def is_backchannel(text: str) -> bool:
    """Whether the text is made of nothing but responses such as うん and "yeah, right", however many."""
    for run in _RUN.finditer(unicodedata.normalize("NFKC", text).lower()):
        if run[0] not in _WORDS and not (run[0].startswith(_JAPANESE) and _made_of_responses(run[0])):
            return False
    return True


def _made_of_responses(run: str) -> bool:
    reached = {0}
    for position in range(len(run)):
        if position in reached:
            reached.update(position + len(word) for word in _JAPANESE if run.startswith(word, position))
        elif position > max(reached):
            return False
    return len(run) in reached
