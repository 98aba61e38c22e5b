"""The closed classes of English, which let rules find phrases without a tagger."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = word_set("a an the my your his its our their every another")
DETERMINERS = ARTICLES | word_set("her this that these those some any no each all both either such")
SUBJECTS = word_set("i he she we they")
PRONOUNS = word_set(
    """me you him it us them myself yourself himself herself itself ourselves yourselves themselves
    something anything nothing everything someone anyone everyone somebody anybody nobody everybody"""
)
PREPOSITIONS = word_set(
    """aboard about above across after against along alongside among around as at atop before behind below
    beneath beside between beyond by despite during except for from in inside into like near of on onto
    outside over per since through throughout to toward towards under until upon via with within without"""
)
# After a noun, these more often belong to the noun than to the verb.
NOUN_PREPOSITIONS = word_set("of for in on about")
PARTICLES = word_set("up down out off away back")
BE = word_set(
    "be am is are was were been being 'm 're isn't aren't wasn't weren't get gets got gotten getting"
)
AUXILIARIES = word_set(
    """am is are was were be been has have had do does did will would can could shall should may might must
    's 'll 'd 've 're 'm n't ca wo cannot"""
)
CLAUSE_OPENERS = word_set("that whether if how why what where who")
CONJUNCTIONS = word_set("and or but nor so because while when although though unless which whom whose than")
ADVERBS = word_set(
    """not n't never also always often still just only even ever already again now then here there today
    yesterday tomorrow tonight too very well soon later once twice together instead rather quite almost
    sometimes however anyway anymore yet ago home abroad overseas alone else ahead somewhere anywhere
    everywhere elsewhere online first best right please"""
)
NOUNS_IN_LY = word_set("family supply reply assembly ally rally jelly belly monopoly anomaly italy july fly")
TIME_MODIFIERS = word_set("last next this every each")
TIMES = word_set(
    """time day night week weekend month year morning afternoon evening spring summer autumn fall winter
    monday tuesday wednesday thursday friday saturday sunday"""
)
PARTICIPLES = word_set(
    """born borne bought bound brought built caught cut dealt done drawn fed felt found heard held hit hung
    hurt kept known laid led left lost made meant met paid put read run said sent set shot shown shut sold
    sought spent split spread struck stuck sung taught thought thrown told torn understood won worn grown"""
)
# Words in English that carry grammar, not topic. Negations are not among them: they often decide a label.
STOP_WORDS = word_set(
    """a about above after again against all also am among an and another any are as at be because been
    before being below between both but by can could did do does doing down during each either few for from
    had has have having he he's her here hers herself him himself his how i i'd i'll i'm i've if in into is
    it it's its itself just may me might mine more most must my myself of off on once only onto or other our
    ours ourselves out over own same shall she she's should since so some such than that that's the their
    theirs them themselves then there there's these they they're this those though through to too under
    until up upon us very was we we're we've were what when where whether which while who whom whose why
    will with would you you're you've your yours yourself yourselves"""
)
NEGATIONS = word_set(
    """not no never neither nor none nothing nobody nowhere without hardly barely scarcely cannot cant dont
    doesnt didnt isnt wasnt arent werent wouldnt couldnt shouldnt"""
)
