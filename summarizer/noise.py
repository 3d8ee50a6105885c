"""Speech that says nothing: back-channels, and a recogniser's loops and phantom phrases."""

import re
import unicodedata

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
    r"|\bthanks?(?: you)?(?: so much| all)? for watching(?=\s*(?:[.!]|$))"
    r"|\b(?:please (?:like and )?|don't forget to (?:like and )?|like and )subscribe"
    r"(?: to (?:my|our|the) channel)?(?=\s*(?:[.!]|$))"
    r"|\bsee you in the next video|^(?:subtitles|captions|captioned|transcribed) by .*)[。.!！]*",
    re.I,
)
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
_JAPANESE = sorted(word for word in _WORDS if not word.isascii())


def denoise(text: str) -> str:
    """The text without phantom phrases, and with each loop said once. If it was mostly a loop, nothing."""
    once = text = _PHANTOM.sub("", _SOUND.sub("", text))
    if _may_loop(spaced := f"{text} "):
        once = _LOOP.sub(lambda loop: loop[1] if any(map(str.isalpha, loop[1])) else loop[0], spaced)
        if len(text) > 20 and 2 * len(once) < len(text):
            return ""
    return " ".join(once.split())


def _may_loop(text: str) -> bool:
    """Ten times as fast as `_LOOP`. A loop of six characters or more holds one of these samples, and its return."""
    for start in range(0, len(text) - 13, 11):
        if text.find(text[start : start + 8], start + 6, start + 68) >= 0:
            return True
    return _SHORT_LOOP.search(text) is not None


def is_backchannel(text: str) -> bool:
    """Whether the text is made of nothing but responses such as うん and "yeah, right", however many."""
    runs = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())
    return all(run in _WORDS or (not run.isascii() and _made_of_responses(run)) for run in runs)


def _made_of_responses(run: str) -> bool:
    reached = {0}
    for position in range(len(run)):
        if position in reached:
            reached.update(position + len(word) for word in _JAPANESE if run.startswith(word, position))
        elif position > max(reached):
            return False
    return len(run) in reached
