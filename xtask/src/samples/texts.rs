//! Samples of text and of baskets.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{Random, lines, memberships};

/// Subjects, verbs and objects of one topic, and where it happens. Choices are separated by `|`.
type Topic = [&'static str; 4];

const NEWS: [Topic; 5] = [
    [
        "the striker|the goalkeeper|the coach|the captain|a young midfielder|the referee|the visiting team|the defence",
        "saved|missed|won|disputed|defended|celebrated",
        "a late penalty|the opening goal|a free kick|the cup final|a corner|the league match|the equaliser",
        "in the second half|after extra time|at a packed stadium|before the final whistle|early in the season",
    ],
    [
        "the central bank|a large lender|the stock market|the pension fund|a bond trader|the treasury|an investor",
        "cut|raised|forecast|reported|hedged|revised",
        "interest rates|quarterly profits|the dividend|bond yields|its inflation target|share prices|mortgage costs",
        "in heavy trading|for the fiscal year|as the currency weakened|amid fears of recession|after the merger",
    ],
    [
        "the telescope|a space probe|the observatory|an astronomer|the orbiter|the lunar rover|a new satellite",
        "photographed|detected|measured|tracked|discovered|mapped",
        "a distant galaxy|an icy comet|a faint star|the rings of a planet|a passing asteroid|a bright nebula",
        "in infrared light|from low orbit|during the eclipse|beyond the solar system|near a black hole",
    ],
    [
        "the chef|the baker|a home cook|the pastry kitchen|this recipe|the bistro",
        "simmered|roasted|seasoned|whisked|baked|served",
        "a mushroom soup|the sourdough|a tomato sauce|root vegetables|the custard|a berry tart|fresh salmon",
        "with garlic and butter|in a hot oven|with salt and pepper|in a heavy pan|with lemon and dill",
    ],
    [
        "a cold front|the storm|a strong gale|dense fog|a band of showers|the blizzard",
        "brought|threatened|spread|pushed|left|carried",
        "heavy rain|sleet and snow|thunder and hail|freezing temperatures|low cloud|gusty winds|floods",
        "along the coast|through the night|over the northern hills|across the lakes|into the weekend",
    ],
];

const REVIEWS: [Topic; 4] = [
    [
        "the battery|the charger|battery life|a full charge|the spare battery",
        "drains|fades|lasts|overheats|recharges",
        "within three hours|in half a day|for barely an hour|for two whole days|far too quickly",
        "on standby|in power saving mode|while charging|with the usb cable|when unplugged",
    ],
    [
        "the parcel|my delivery|the courier|the package|the shipment",
        "arrived|turned up|was delivered|was shipped|got lost",
        "a week late|in a crushed box|ahead of schedule|at the wrong address|in torn wrapping",
        "without tracking|despite express postage|from the depot|on the doorstep|via the post office",
    ],
    [
        "the screen|the display|the picture|the backlight|the touch panel",
        "looks|stays|seems|appears|turns",
        "bright and sharp|dim and blurry|vivid in colour|rich in contrast|washed out",
        "in direct sunlight|at full brightness|from any viewing angle|at high resolution|under glare",
    ],
    [
        "customer service|the support team|the helpline|the returns desk|the support agent",
        "approved|ignored|answered|refused|handled",
        "my refund request|the warranty claim|my complaint|three emails|the replacement",
        "after a long wait on hold|politely by phone|with an apology|over live chat|without a receipt",
    ],
];

const AISLES: [&str; 4] = [
    "milk bread butter eggs cereal coffee jam yoghurt juice",
    "pasta tomatoes basil garlic parmesan olives onions wine mozzarella",
    "sausages charcoal buns mustard ketchup beer crisps corn napkins",
    "nappies wipes formula porridge bananas lotion bibs puree rusks",
];

fn pick<'a>(random: &mut Random, choices: &'a str, separator: char) -> &'a str {
    choices.split(separator).collect::<Vec<_>>().choose(random).expect("there are choices")
}

fn sentence(random: &mut Random, topic: &Topic) -> String {
    let words = topic.map(|choices| pick(random, choices, '|')).join(" ");
    format!("{}{}.", words[..1].to_uppercase(), &words[1..])
}

/// Texts on these topics. One in twenty is an earlier text again, every other one with a word added.
fn texts(random: &mut Random, topics: &[Topic], sizes: &[usize], sentences: usize) -> Vec<String> {
    let mut texts: Vec<String> = Vec::new();
    for topic in memberships(random, sizes.iter().copied()) {
        let count = sentences + random.random_range(0..2);
        texts.push((0..count).map(|_| sentence(random, &topics[topic])).collect::<Vec<_>>().join(" "));
        if texts.len() % 20 == 19 {
            let copy = texts.choose(random).expect("there are texts").clone();
            texts.push(if texts.len() % 40 == 19 { copy } else { copy + " (Updated)" });
        }
    }
    texts
}

/// News on five topics, one item a line.
pub(super) fn documents(random: &mut Random) -> String {
    lines(texts(random, &NEWS, &[75, 65, 55, 50, 40], 4))
}

/// Product reviews on four topics.
pub(super) fn reviews(random: &mut Random) -> String {
    let rows = texts(random, &REVIEWS, &[95, 80, 60, 50], 3).into_iter().zip(1..);
    lines(["id,text".to_owned()].into_iter().chain(rows.map(|(text, id)| format!("{id},{text}"))))
}

/// Four kinds of shopping trip, one basket a line.
pub(super) fn baskets(random: &mut Random) -> String {
    lines(memberships(random, [140, 110, 90, 60]).into_iter().map(|aisle| {
        let mut items: Vec<_> = AISLES[aisle].split(' ').collect();
        items.shuffle(random);
        items.truncate(random.random_range(5..8));
        if random.random_bool(0.3) {
            items.push(pick(random, "chocolate apples soap batteries tea flowers", ' '));
        }
        items.join(" ")
    }))
}
