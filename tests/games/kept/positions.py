"""A game's position as plain facts: `{"british.unit.2KAR.place": "1208", ...}`.

The keys written here are stored with the kept games, so they never change. When the code renames something, change
only the expression that reads it. Leave out all that is wording, or that serves only to show the game. A fact that is
zero, empty or false is not stored, so one that only a later revision sets can be added freely.
"""

from collections import Counter

import msgspec

from pbem.engine.play.undo import target


def position(module_id, match):
    facts = {
        "due": [prompt.seat for prompt in match.due],
        "timed": [prompt.seat for prompt in match.due if prompt.timed],
        "timeout order": {prompt.seat: prompt.timeout for prompt in match.due},
        "can undo": [seat for seat in match.rules.seats if match.status == "playing" and target(match.meta, seat)],
        "hand-offs": match.handoffs,
        "orders opened": len(match.opened),
    }
    if sides := match.meta.sides:
        facts |= {"seat taken by": sides.moves, "points for a bid": sides.points}
    if match.state is not None:
        facts |= {"score": match.rules.scores(match.state), **_MODULES[module_id](match.state)}
        if module_id == "tabletop" and match.rules.revision > 1:
            facts |= _deck_makers(match.state)
    flat = {}
    _flatten(facts, "", flat)
    return msgspec.json.decode(msgspec.json.encode(flat))


def _flatten(facts, prefix, flat):
    for key, value in facts.items():
        if type(value) is dict:
            _flatten(value, f"{prefix}{key}.", flat)
        elif value:
            flat[f"{prefix}{key}"] = value


def _somaliland(state):
    tracks, acting, combat = state.tracks, state.activation, state.combat
    return {
        "turn": tracks.turn,
        "supply points": tracks.sp,
        "churchill": tracks.churchill,
        "materiel": tracks.materiel,
        "control": tracks.control,
        "leader": tracks.leaders,
        "entry": tracks.entries,
        "activations": tracks.activations,
        "idle activations": tracks.idle_activations,
        "villages taken": sorted(tracks.taken),
        "arrived": sorted(tracks.arrived),
        "eliminated": sorted(tracks.eliminated),
        "evacuated": sorted(tracks.evacuated),
        "known splits": sorted(tracks.known_splits),
        "heavy guns turn": tracks.heavy_guns_turn,
        "transfer": {"brigade": tracks.transfer_brigade, "turn": tracks.transfer_turn},
        "coastal column": {"stage": tracks.coastal, "turn": tracks.coastal_turn},
        "air": {"reconnoitred": tracks.reconnoitred, "raided": tracks.raided, "raid scored": tracks.raid_scored},
        "airfields abandoned": tracks.airfields_abandoned,
        "port damage": tracks.port_damage,
        "evacuation turn": tracks.evacuation_turn,
        "berbera entered": tracks.berbera_entered,
        "ending": tracks.ending,
        "activation": acting
        and {
            "side": acting.side,
            "hq": acting.hq,
            "op": acting.op,
            "thirds left": acting.thirds,
            "free": acting.free,
            "paid": sorted(acting.paid),
            "finished": sorted(acting.finished),
            "attacked": sorted(acting.attacked),
            "must attack": sorted(acting.duties),
        },
        "combat": combat
        and {
            "place": combat.place,
            "attackers": sorted(combat.attackers),
            "attacker hits": combat.attacker_hits,
            "defender hits": combat.defender_hits,
        },
        **{side: _somaliland_force(force) for side, force in state.forces.items()},
    }


def _somaliland_force(force):
    return {
        "air points": {"held": force.arp, "used": force.arp_used, "lost": force.air_losses},
        "unit": {
            piece.id: {
                "place": piece.place or "off the map",
                "column": piece.column,
                "combat hits": piece.ch,
                "bombardment hits": piece.bh,
                "spent": piece.spent,
                "moved": piece.moved,
                "out of supply": piece.oos,
                "face down": piece.face_down,
                "undamaged ship": bool(piece.counter.damaged),
            }
            for piece in force.pieces()
        },
        "stack": {place: {"top": stack.top, "zoc": stack.zoc} for place, stack in force.stacks.items()},
        "sighting": {place: [seen.turn, seen.strength] for place, seen in force.sightings.items()},
        "standing orders": len(force.standing),
        "queued orders": len(force.queued),
    }


def _umpired(state):
    kit = state.kit
    return {
        "setting": kit.settings,
        "accepted": kit.accepted,
        "begun": kit.begun,
        "reports made": kit.last_number,
        "report": {
            item.number: {
                "seat": item.seat,
                "agreed": item.agreed,
                "disputed": sorted(item.objections),
                "dice-off": item.dice_off_sides,
            }
            for item in kit.waiting
        },
        "can be disputed": [item.number for item in kit.declared],
        "corrections due": [[each.field, each.by] for each in kit.corrections if each.due],
        "draft lines": {side: len(lines) for side, lines in kit.drafts.items()},
        "sealed": kit.sealed,
        "secrets shown": {side: [secret.shown for secret in secrets] for side, secrets in kit.secrets.items()},
        "dropped out": kit.dropped_out,
        "board": kit.board and _board(kit.board),
    }


def _board(board):
    heights = Counter()
    return {
        "piece": {piece.id: _piece(piece, heights) for piece in board.pieces},
        "pieces shown": board.numbers,
        "pieces unseen": board.unseen,
        "pieces added": board.added,
        "track": {name: [value, board.counters.get(name)] for name, value in board.tracks.items()},
        "set-up orders awaited": board.awaited,
        "playing together": board.playing,
        "mover": board.mover,
        "backdrop": board.backdrops,
        "terrain": {
            each.name: [each.kind, each.map, each.points, each.size, each.angle, each.degrees, each.side, each.holder]
            for each in board.terrain
        },
    }


def _piece(piece, heights):
    """`heights` counts the pieces so far in each stack."""
    heights[piece.at] += 1
    return {
        "is": [piece.kind, piece.side, piece.size, piece.unit],
        "at": [*piece.at, heights[piece.at]],
        "came from": piece.came_from,
        "levels": any(piece.levels) and piece.levels,
        "angle": piece.angle,
        "label": piece.label,
        "markers": piece.markers,
        "markers on its back": piece.back_markers,
        "secrecy": piece.secrecy,
        "holder": piece.holder,
    }


def _compass(state):
    battle = state.battle
    return _umpired(state) | {
        "game": {
            n: {"rules": sorted(game.special_rules), "result": game.outcome} for n, game in enumerate(state.games, 1)
        },
        "battle": battle
        and {
            "on": True,
            "turn": battle.turn,
            "vehicle": {
                name: {"status": each.status, "rolled": each.rolled, "busy": each.busy, "crosses": each.announced}
                for name, each in battle.vehicles.items()
            },
            "unit": {name: {"status": each.status, "pins": each.pins} for name, each in battle.units.items()},
            "dump": {
                name: {"lit": each.lit, "exploding": each.exploding, "smoke": each.smoke, "blast": each.blast}
                for name, each in battle.dumps.items()
            },
            "storm": {
                name: {"at": each.at, "moves": each.moves, "covers": each.under} for name, each in battle.storms.items()
            },
        },
    }


def _desert_1942(state):
    return _umpired(state) | {
        "day": state.day,
        "battle": {battle.id: _desert_battle(battle) for battle in state.battles},
        **{side: _desert_army(army) for side, army in state.armies.items()},
    }


def _desert_battle(battle):
    facts = {"side": battle.side, "night": battle.night, "fought": bool(battle.outcome)}
    if hasattr(battle, "team"):
        return facts | {"target": battle.target, "team": battle.team, "guards": battle.guards}
    supports = {"attackers": battle.attackers, "defenders": battle.defenders}
    facts |= {who: {"men": each.men, "barrage": each.barrage, "dry": each.dry} for who, each in supports.items()}
    return facts | {"square": battle.square, "obstacles": battle.obstacles, "force": [u.men for u in battle.force]}


def _desert_army(army):
    return {
        "square": army.square,
        "furthest": army.furthest,
        "raids": army.raids,
        "rebuilding": army.rebuilding,
        "post": army.posts,
        "seen": [unit.men for unit in army.seen],
        "target": {name: {"square": each.square, "destroyed": each.destroyed} for name, each in army.targets.items()},
        "commando": {name: {"status": man.status, "back": man.back} for name, man in army.commandos.items()},
        "unit": {
            name: {
                "men": unit.men,
                "full": unit.full,
                "level": unit.level,
                "divisional": unit.divisional,
                "reserve": unit.reserve,
                "battles": unit.battles,
                "wiped out": unit.wiped,
            }
            for name, unit in army.units.items()
        },
    }


def _keren(state):
    return _umpired(state) | {
        "clock": state.clock,
        "step": state.step,
        "done": state.done,
        "taken": state.taken,
        "losses": state.losses,
        "routed": state.routed,
        "seen": {name: [seen.table, seen.at, seen.parent, seen.quality] for name, seen in state.seen.items()},
        "shoots": [[shoot.guns, shoot.table, shoot.boost] for shoot in state.shoots],
        "aircraft": {each.id: {"status": each.status, "mended at": each.mended_at} for each in state.aircraft},
        "flight": {flight.id: _keren_flight(flight) for flight in state.flights},
        "halts": state.halts,
        "minutes lost": state.minutes_lost,
        "credits": state.credits,
        "reserves called": state.reserves_called,
        "penalty": state.penalty,
        **{side: _keren_staff(staff) for side, staff in state.staffs.items()},
    }


def _keren_staff(staff):
    return {
        "formation": {
            name: {"seat": each.seat, "table": each.table, "parent": each.parent, "quality": each.quality}
            for name, each in staff.placements.items()
        },
        "supply": {marker.id: [marker.status, marker.to] for marker in staff.markers},
        "fire plan": {
            plan.id: [plan.guns, plan.table, plan.start, plan.until, plan.boost] for plan in staff.fire_plans
        },
        "flight plan": {plan.id: _keren_flight(plan) for plan in staff.flight_plans},
    }


def _keren_flight(flight):
    return {
        "mission": flight.mission,
        "at": flight.at,
        "aircraft": flight.aircraft,
        "escort": flight.escort,
        "route": flight.route,
        "back": flight.back,
        "awaited": flight.awaited,
        "arrived": flight.arrived,
    }


def _mogadishu(state):
    phase, gunship = state.phase, state.gunship
    return _umpired(state) | {
        "stage": state.stage,
        "turn": state.turn,
        "phases": state.phases,
        "phase": {
            "side": phase.side,
            "earned": phase.earned,
            "sortie": phase.sortie,
            "dice": phase.dice,
            "coloured die": phase.coloured,
            "ones spent": phase.ones_spent,
            "us fired": phase.us_fired,
            "stirred": len(phase.motivation_causes),
            "actions": {name: len(actions) for name, actions in phase.deeds.items()},
        },
        "morale": state.morale,
        "pips": state.pips,
        "motivation": state.motivation,
        "political points": [score.points for score in state.ledger],
        "press": state.press,
        "withdrawing": state.withdrawing,
        "bought": state.bought,
        "used": state.used,
        "helicopter": {
            "approach": state.approach,
            "edge": gunship.edge if gunship else state.edge,
            "on the table": bool(gunship),
            "fired": gunship and gunship.fired,
            "driven off": state.driven_off,
        },
        "bearing": state.bearing and state.bearing[0],
        "crowd": {
            each.id: {"present": each.present, "killed": each.killed, "hour": each.hour} for each in state.crowds
        },
        "owed": {each.number: [each.side, each.kind, each.unit, each.kills, each.shock] for each in state.owed},
        "unit": {unit.id: _mogadishu_unit(unit) for unit in state.units},
    }


def _mogadishu_unit(unit):
    return {
        "quality": unit.quality,
        "men": unit.men,
        "lost": unit.lost,
        "rank": unit.rank,
        "leader": unit.leader,
        "wrecked": unit.wrecked,
        "regulars": unit.regulars,
        "khat": unit.khat,
        "khat shown": unit.khat_shown,
        "rounds": unit.rounds,
        "seen": unit.seen,
        "place": unit.place,
        "nerve": unit.nerve,
        "posture": unit.posture,
        "attached": unit.attached,
        "bound": unit.bound,
        "jump-off point": unit.jop,
        "secured by": unit.secured_by,
        "held": unit.held,
        "shots": unit.shots,
        "spotted": unit.spotted,
    }


def _tabletop(state):
    return _umpired(state) | {
        "mover": state.mover,
        "turn": state.turn,
        "reveals": state.reveals,
        "reveal called": state.topic is not None,
        "revealed by": [side for side, _ in state.revealed],
        "request": {each.number: [each.taker, each.holder, each.deck, each.card] for each in state.requests},
        "card on the map": {key: [each.deck, each.card, each.placed_by] for key, each in state.on_map.items()},
        "deck": {
            name: {
                "left": deck.left,
                "hands": [[held.side, held.card] for held in deck.hands],
                "face up": deck.face_up,
                "face down": [[held.side, held.card] for held in deck.face_down],
                "private": deck.private,
                "top": [[fixed.card, sorted(fixed.seen_by)] for fixed in deck.top],
                "bottom": [[fixed.card, sorted(fixed.seen_by)] for fixed in deck.bottom],
                "retired": deck.retired,
                "retired unseen": [[held.side, held.card] for held in deck.retired_unseen],
                "known": sorted(deck.known),
                "texts": deck.texts,
            }
            for name, deck in state.decks.items()
        },
    }


def _deck_makers(state):
    """Revision 1 sets these too, for an upgrade, but its kept games were stored without them."""
    return {
        "deck made by": {name: deck.maker for name, deck in state.decks.items()},
        "cards put in": {name: deck.put_in for name, deck in state.decks.items()},
    }


_MODULES = {
    "somaliland": _somaliland,
    "compass": _compass,
    "desert-1942": _desert_1942,
    "keren": _keren,
    "mogadishu": _mogadishu,
    "tabletop": _tabletop,
}
