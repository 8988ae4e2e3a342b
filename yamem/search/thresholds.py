"""The weights and thresholds by which a note ranks and arrives, by the benchmark that chose them.

A match's strength is counted in rare words: 1 is a word of six letters that no other note has.
"""

# benchmarks/recall.py, and real agents' memories (docs/benchmarks.md)

#: BM25's saturation of repeated words, and its allowance for a long note.
K1, B = 1.0, 0.5
#: Words are weighed as if the memory had this many more entries, or a new one could tell none apart.
UNSEEN_PASSAGES = 40
#: In any language a long word says more than a short one, which a small memory's counts cannot show.
LENGTH_POWER, USUAL_LENGTH, LONGEST_LENGTH = 0.5, 6, 9
#: A name such as `fs.s3a.Store` is counted by its pieces too, so the whole needs less.
WHOLE_NAME, PART_OF_NAME = 0.4, 0.8
#: What two of the query's words add where they stand side by side in a note too, as a share of the lesser.
PAIR = 0.3
#: What a synonym, an alias, or the same word in another alphabet or language counts for.
OTHER_WORD = 0.7
#: A word that merely starts alike counts for more in Russian, whose stemmer joins fewer of a word's forms.
LOOSE, LOOSE_IN_ENGLISH = 0.6, 0.4
#: Shares of the best score that an entry gains from its file, and from a date that the query names.
FILE_WEIGHT, PERIOD_WEIGHT = 0.4, 0.5
#: What a line of an index passes to the notes of the file that it describes, and what it keeps.
INDEX_LINE, INDEX_LINE_ITSELF = 0.3, 0.5
#: What a diary entry passes to those one and two places away. Topics' sections stand alone.
NEIGHBOUR_WEIGHTS = {1: 0.4, -1: 0.25, 2: 0.25, -2: 0.15}
#: A diary entry with more terms than this stands alone too.
SHORT_ENTRY_TERMS = 100
#: What somebody wrote down to keep goes before the record of a day's work.
DIARY_WEIGHT = 0.8
#: The project's own note goes before an equal one from beside it, and before its sanitized copy in a bank.
SIDE_WEIGHT, BANK_WEIGHT = 0.95, 0.8
#: For a note with a tag of the role that is in focus.
ROLE_WEIGHT = 1.3

# benchmarks/long_use.py, and real agents' memories

#: What the words of the user's request count for when the agent acts on it.
REQUEST_WEIGHT = 0.5
#: What a note gains if it spells out the very command or file.
NAMED = 1.0
#: The strength from which a match is possible and gets a lead, and from which it is sure and comes whole.
POSSIBLE, SURE = 0.85, 1.2
#: A note with this many characters needs one rare word more to come whole.
CHARACTERS_FOR_A_WORD = 1000
#: Commands, code and errors share more words with notes by chance than a person's request does.
ACTION_MARGIN, ERROR_MARGIN = 1.5, 2.25
#: The share of the best match's score that another needs to come as a lead, and to come whole.
LEAD_SHARE, WHOLE_SHARE = 0.5, 0.9
#: How many notes one answer of a hook gives whole, and how many leads.
MOST_WHOLE, MOST_LEADS = 2, 4
#: Two notes are near if this share of their words is in both.
NEAR_SHARE = 0.6

# sde-bench, and real sessions' logs

#: The strength from which a past conversation or a commit gets a lead.
PAST = 2.5
#: The share of the best one's score that another needs.
PAST_SHARE = 0.6
#: The share that is enough for a later conversation, if no other is nearer to the best one's own words.
SEQUEL_SHARE = 0.4
#: How many of each get a lead.
MOST_CONVERSATIONS, MOST_COMMITS = 3, 2
