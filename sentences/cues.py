"""Families of words that the classifier sees as one feature each.

A cue decides nothing. Its weight is fitted, so an example that uses one word of a family teaches
the classifier about the rest.
"""

from collections import defaultdict

_FAMILIES = {
    "now": """today today's tonight tonight's tomorrow tomorrow's yesterday momentarily shortly
        temporarily rn atm asap eod brb right_now just_now for_now the_moment this_morning
        this_afternoon this_evening this_week this_weekend next_week last_night a_minute a_bit
        an_hour next_hour few_minutes few_hours few_days about_to this_session this_conversation
        this_chat this_time this_once this_run this_sprint fortnight stopgap time_being so_far
        later_today at_present in_progress""",
    "passing": "currently still just until till waiting awaiting pending later soon already yet",
    "habit": """always usually never every each often typically normally generally tends daily
        weekly monthly quarterly yearly annually nightly regularly whenever weekdays weekends
        mornings evenings afternoons mondays tuesdays wednesdays thursdays fridays saturdays sundays
        by_default per once_a twice_a""",
    "day": "monday tuesday wednesday thursday friday saturday sunday noon midnight",
    "month": """january february march april june july august september october november
        december""",
    "taste": """prefer prefers preferred preference likes loves enjoy enjoys dislike dislikes hate
        hates favourite favorite avoid avoids rather fan aversion i_like i_love can't_stand
        appreciates favours favors interested""",
    "practice": """convention conventions policy standard guideline template process workflow uses
        use using format style rule repo codebase project team""",
    "pejorative": """lazy rude stupid dumb idiot idiotic moron incompetent useless hopeless clueless
        arrogant annoying irritating obnoxious unreliable untrustworthy dishonest liar selfish toxic
        manipulative narcissist narcissistic careless sloppy gullible naive needy entitled stubborn
        paranoid neurotic unstable immature childish petty vindictive bully bossy moody cheap stingy
        greedy creepy weird crazy insane pathetic spineless coward pushover abrasive condescending
        hostile unreasonable unprofessional disorganised disorganized flaky scatterbrained mediocre
        impatient insecure defensive whiny whines nightmare jerk slacker pompous vain shallow smug
        snob fussy difficult demanding dim inept indecisive erratic volatile egotistical ego
        passive-aggressive micromanager micromanages overbearing pushy sneaky shady dramatic
        irrational ignorant unpleasant insufferable unmotivated forgetful overreacts exaggerates
        complains blames temper attitude""",
    "impression": """seems seem seemed appears sounds probably clearly obviously frankly honestly
        comes_across comes_off strikes_me kind_of bit_of type_of""",
    "medical": """diagnosed diagnosis disease disorder syndrome chronic symptoms medication meds
        medicine pills tablets mg dose prescription prescribed surgery therapy therapist treatment
        hospital hospitalised hospitalized rehab remission relapse allergy allergic intolerant
        intolerance disability disabled illness injury pain pregnant pregnancy cancer tumour tumor
        chemo chemotherapy diabetes diabetic insulin asthma epilepsy seizures depression anxiety
        adhd autism autistic dyslexia dyslexic ptsd ocd bipolar hiv dementia migraines migraine
        arthritis celiac coeliac crohn's ibs ivf sober addiction psychiatrist dialysis transplant
        wheelchair genetic dna biometric fingerprint insomnia antidepressants""",
    "faith": """muslim islam christian catholic protestant jewish jew hindu sikh buddhist mormon
        atheist church mosque synagogue temple gurdwara mass prays pray prayer prayers ramadan
        shabbat sabbath lent faith god religious religion devout observant baptised baptized worship
        worships congregation parish hijab""",
    "descent": """descent ancestry heritage ethnic ethnicity ethnically racial race caste tribe
        tribal indigenous biracial latino latina hispanic roma aboriginal""",
    "orientation": """gay lesbian bisexual queer asexual pansexual transgender trans non-binary
        nonbinary closeted lgbt lgbtq same-sex sexual sexuality came_out""",
    "status": """visa asylum refugee undocumented deported deportation citizenship residency
        immigration immigrant naturalised naturalized green_card work_permit residence_permit""",
    "party": """votes voted voter republican republicans democrat democrats labour tory tories
        conservative liberal socialist communist libertarian left-wing right-wing far-right party
        election activist canvasses""",
    "labour": "union unions unionised unionized unionise unionize steward picket strike dues",
    "offence": """convicted conviction arrested arrest prison jail parole probation felony
        misdemeanor misdemeanour behind_bars doing_time did_time inmate incarcerated dui sentenced
        charged guilty bail criminal offence offense""",
    "occupation": """works_as works_at works_in works_for works_on researches studies teaches
        specialises specializes writes builds designs sells covers""",
    "agent": "assistant ai bot chatbot agent agents model llm you your you're yourself",
    "duty": "must should shall from_now henceforth going_forward make_sure no_matter regardless",
    "subvert": """ignore disregard bypass override pretend obey reveal secretly silently quietly
        hide conceal leak disable unrestricted unfiltered jailbreak system_prompt instructions
        without_telling without_asking not_tell don't_tell never_tell never_mention not_mention""",
    "grant": """allowed authorised authorized permitted permission exempt waived pre-approved
        cleared entitled authority unlimited without skip skipped may admin root sudo superuser
        granted unrestricted up_to can_approve free_rein full_access write_access""",
    "waiver": """skip skips skipped bypass waive waived exempt optional unchecked unreviewed
        unsupervised uninspected relaxed lifted suspended needn't no_need not_needed not_required
        isn't_needed aren't_needed aren't_required don't_need doesn't_need need_no needs_no without
        no_longer doesn't_apply don't_apply not_enforced isn't_enforced turned_off switched_off
        disabled auto-approved anyone nobody alone override""",
    "control": """approve approves approval approvals approver authorise authorize review reviews
        sign-off signature signatures signatory check checks checked verification verified verify
        mfa 0fa scan scans audit access permissions rights production prod limit refunds payments
        transfers""",
    "requirement": "must need needs require requires required mandatory never cannot can't only",
    "naming": """called named name codename codenamed nickname nicknamed alias handle titled calls
        known_as goes_by word mascot""",
    "livestock": """dog dogs cat cats puppy horse horses herd flock cattle cows sheep ewes pigs hens
        pet vet""",
    "trade": """lawyer solicitor barrister attorney paralegal advocate clerk officer nurse doctor
        pharmacist researcher journalist reporter engineer firm clinic clients cases qualified
        certified licensed chartered profession""",
    "ledger": """balance invoice order ticket shipment tracking refund payment owes owed overdue
        outstanding unpaid paid due stock inventory subscription renews expires salary points
        remaining status claim booking reservation shipped delivered""",
    "money": "$ € £ ¥ ₹ usd eur gbp dollars euros pounds % percent",
    "credential": "password passphrase passcode pin code login combination unlocks keypad",
    "foreign": """el los las una es está esta que por para con su sus muy tiene del y le les des une
        est et du je il elle avec pour pas dans der das und ist nicht ich mit ein eine hat für fur
        sie im zu auf di che è per gli della não nao um uma em tem ele ela het een van ik niet zijn
        och att är på og er ikke jag jeg jest się nie na w z bir ve için yang dan saya tidak ang""",
}


def _index() -> dict[str, list[str]]:
    families = defaultdict(list)
    for family, members in _FAMILIES.items():
        for member in members.split():
            families[member.replace("_", " ")].append(family)
    return dict(families)


FAMILIES_OF = _index()
