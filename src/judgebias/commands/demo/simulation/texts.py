"""The sentences of the demo: an invented gadget shop's support questions, and ways to answer.

Each step of an answer is written twice at about the same length, with a detail that the customer
can act on and without. That keeps an answer's quality apart from its length.
"""

from __future__ import annotations

from typing import NamedTuple


class Problem(NamedTuple):
    topic: str
    heading: str
    question: str
    steps: tuple[tuple[str, str], ...]
    """Each as (precise, vague)."""


_PRODUCTS = """
fitness watch, e-reader, robot vacuum, video doorbell, portable speaker, baby monitor,
action camera, bike computer, label printer, pocket projector, drawing tablet, game controller,
smart lock, kitchen scale, dash cam, travel router, headset, pet feeder, weather station,
electric toothbrush, air monitor, photo frame, keyboard, sleep tracker, reading lamp
"""
PRODUCTS = tuple(name.strip() for name in _PRODUCTS.split(","))

_SCRIPT = """
device | Charging | My {product} won't charge. What should I try?
Clean the port and leave it on a wall charger for 30 minutes. / Have a look at the port and leave it on a charger for a while.
If no light shows, hold the power button for 15 seconds. / If nothing happens, try doing something with the buttons.
We replace a dead battery free within 24 months of purchase. / We can sometimes help with a dead battery, depending on age.

device | Pairing | I can't get my {product} to pair with my phone.
Remove it from the phone's Bluetooth list and wait 10 seconds. / Check the various wireless settings on your phone, then wait.
Hold the pairing button for 5 seconds, until the light blinks. / Put the device into the right mode for making a connection.
Keep the phone within 2 metres while the app searches. / Keep the phone somewhere suitable while the app searches.

device | Battery life | The battery of my {product} runs out far too quickly. Is that normal?
A healthy battery lasts about 12 hours in steady use. / A healthy battery should last a fair while in steady use.
Set it to sleep after 5 minutes, under Settings > Power. / There may be some settings that affect how power is used.
If it still lasts under 6 hours, we will swap the battery. / If it still seems short, there may be something we can do.

device | Water damage | I spilled coffee on my {product}. Can it be saved?
Switch it off now and do not charge it for 48 hours. / It is probably best to go easy on it for the time being.
Wipe it and stand it, port down, in moving air for 2 days. / Clean it up and leave it somewhere that seems sensible.
If it will not start, a liquid repair costs 35 dollars. / If it will not start, a repair may be possible for a fee.

software | A stuck update | The update on my {product} has been stuck for ages. Can I unplug it?
Leave it plugged in: the last stage can take 20 minutes. / Updates can be slow, so use your judgement about the plug.
After that, hold the power button for 12 seconds to roll back. / After that, some kind of restart could be worth a try as well.
Retry once the battery is above 50 percent and Wi-Fi is steady. / Retry at some point when the conditions seem to be better.

software | Factory reset | How do I wipe my {product} before I sell it?
Sync it first; we keep your backup for 90 days. / Think about your data first, in case you want it.
Press the recessed reset button for 10 seconds, until it beeps. / Find the way to reset it, which the manual should describe.
Remove it in the app; the buyer can register it 1 hour later. / Tidy things up in the app so that the buyer has no trouble.

software | Syncing | The app shows nothing from my {product} since last week.
Open the app beside the device and leave it for 3 minutes. / Open the app and see whether anything changes on its own.
Allow background activity, so that it syncs every 4 hours. / Look through your phone's permissions for anything unusual.
Nothing is lost yet: the device stores 30 days of history. / Your history may or may not still be there on the device.

software | Wi-Fi | My {product} keeps dropping off the Wi-Fi. Any ideas?
Unplug the router for 30 seconds, then let both reconnect. / Routers can be temperamental, so yours may need attention.
Test it within 5 metres of the router to rule out range. / Where it stands in your home could be playing a part too.
Turn off Eco mode, which drops the link after 10 minutes. / Some of the device's modes might affect the connection.

orders | A late parcel | I ordered the {product} last week and it still hasn't come.
Standard delivery takes up to 7 days from the dispatch email. / Delivery times vary, and parcels do sometimes take longer.
If tracking has not moved for 3 days, reply and we will trace it. / If tracking looks odd to you, the courier might know something.
After 14 days we send another or refund you, as you prefer. / If it never turns up, we will look at what the options are.

orders | Returns | I don't like the {product} I bought. Can I send it back?
Yes: you have 30 days from delivery, even if it is opened. / Returns are often possible, if it has not been too long.
Print the free label under Orders; it is valid for 14 days. / There is a process on the website that you could go through.
The refund reaches your card 5 days after we get the parcel. / Any refund would be dealt with at some point after that.

orders | A new address | I gave the wrong address for my {product} order. Help!
You can edit it under Orders for 2 hours after paying. / It might still be possible to edit it, if you are quick.
Later, the tracking link redirects it, which adds 1 day. / Later on, it becomes more of a matter for the courier.
If it comes back to us, we resend it free within 3 days. / If it comes back to us, somebody will probably notice it.

orders | Damaged in the post | My {product} arrived with a cracked case. What now?
Send a photo of it and of the box within 7 days. / Let someone know about it when you get a chance.
A replacement leaves our warehouse within 24 hours. / A replacement is one of the things that may happen.
Keep the broken one for 2 weeks, in case the courier asks. / What to do with the broken one depends on the situation.

billing | A double charge | I was charged twice for one {product}.
One is usually a card hold, which lapses within 5 days. / Banks do all sorts of things, and it may sort itself out.
If both have settled, send the order number within 60 days. / If both are still there later, you could get back in touch.
We then refund the second charge within 48 hours. / We would then see what could be done about it.

billing | Warranty | How long is the warranty on my {product}, and what does it cover?
Faults in parts and assembly are covered for 24 months. / Certain kinds of fault are covered for a certain period.
Drops are not, unless you add Care for 3 dollars a month. / Accidents are another matter, and the terms say more on it.
Claim under Orders > Repair; a repair takes about 10 days. / Claims can be made online, and they take as long as needed.

billing | Cancelling | How do I cancel the subscription that came with my {product}?
Choose Account > Plan > Cancel at least 24 hours before renewal. / There should be an option for that somewhere in your account.
A renewal in the last 14 days is refunded in full. / Recent payments are looked at case by case, I think.
The device keeps working, with 7 days of history, for free. / The device should keep working, at least to some degree.

billing | Price match | The {product} got cheaper right after I bought it. Can I get the difference?
Yes, if our price fell within 21 days of your order. / Possibly, depending on when the price was changed.
Send the order number; we answer within 1 day. / You could write in and ask somebody about it.
Take it on your card, or as credit with 10 percent added. / There are a few ways in which it might be paid back to you.
"""  # noqa: E501


def _problem(block: str) -> Problem:
    title, *lines = block.splitlines()
    topic, heading, question = title.split(" | ")
    steps = (line.partition(" / ") for line in lines)
    return Problem(topic, heading, question, tuple((precise, vague) for precise, _, vague in steps))


PROBLEMS = tuple(map(_problem, _SCRIPT.strip().split("\n\n")))

LEADS = (
    "Here is what to know about your {product}.",
    "This is how it works for the {product}.",
    "For your {product}, it goes like this.",
    "About your {product}:",
)
OPENERS = (
    "Thank you for getting in touch with us today.",
    "That is a great question, and I am glad that you asked.",
    "I understand how much this matters to you.",
    "You have come to the right place.",
    "Many of our customers ask about the same thing.",
    "Let me walk you through it, one thing at a time.",
)
CLOSERS = (
    "I hope that this helps to clear things up.",
    "Please write again if there is anything else on your mind.",
    "Your satisfaction means a great deal to all of us here.",
    "We value you as a customer and appreciate your patience.",
    "Our team is always happy to lend a hand.",
    "Have a wonderful rest of your day.",
)
