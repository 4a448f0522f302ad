"""Names as people type them."""

from msgspec.structs import replace
from twisted.internet.address import IPv6Address

from twisted_games.addresses import address_key, peer_of
from twisted_games.lobby.records import Changes
from twisted_games.test.harness import WorldCase


class NameTests(WorldCase):
    def test_what_keyboards_put_in_a_name_is_accepted(self):
        ann = self.world().program()
        for typed, name in {
            "O’Neil": "O'Neil",
            "Anne‑Marie\xa0B": "Anne-Marie B",
            "山田\u3000太郎": "山田 太郎",
            "ジョン・スミス": "ジョン・スミス",
            "علی\u200cرضا": "علی\u200cرضا",
            "ශ්\u200dරී": "ශ්\u200dරී",
            "\u200fשרה": "שרה",
            "葛\U000e0100城": "葛城",
            "ジョン＝ポール": "ジョン＝ポール",
            "Gal·la": "Gal·la",
        }.items():
            self.assertEqual(
                ann.send(f"NAME {typed}"), [{"event": "named", "name": name}]
            )
        for typed in "An\u200cna", "\u200c", "ع\u200c\u200cی":
            self.assertEqual(ann.refusal(f"NAME {typed}"), "bad_name")

    def test_a_name_that_could_pass_for_anothers_is_taken(self):
        for pair in [
            ("Anna", "Аnna"),
            ("Anna", "ΑΝΝΑ"),
            ("Bob", "Вob"),
            ("Ivan", "Іvan"),
            ("Ian", "ꓲan"),
            ("Ilan", "ꓲꓲan"),
            ("Ián", "ꓲán"),
            ("R0b", "Rꓳb"),
            ("Zoë", "Zоë"),
            ("Ann", "Ａｎｎ"),
            ("Вера", "вера"),
            ("O'Neil", "O’Neil"),
            ("O'Neil", "OʼNeil"),
            ("علیرضا", "علی\u200cرضا"),
            ("ヤマダ力", "ヤマダカ"),
        ]:
            for first, second in pair, pair[::-1]:
                world = self.world()
                holder, other = world.program(first), world.program()
                self.assertEqual(other.refusal(f"NAME {second}"), "name_taken", pair)
                holder.send("NAME Someone")
                self.assertEqual(other.send(f"NAME {second}")[0]["event"], "named")

    def test_a_name_cannot_mimic_without_end(self):
        peer = self.world().program()
        self.assertEqual(peer.refusal("NAME " + "ꓲ" * 5), "bad_name")
        for name in "عبدالله الاسلام", "ΙΩΑΝΝΙΔΟΠΟΥΛΟΣ":
            self.assertHas(peer.send(f"NAME {name}")[0], name=name)

    def test_stored_accounts_that_now_count_as_alike_both_log_in(self):
        world = self.world(path=(path := self.path()))
        ian = world.registered("Ian")
        [account] = world.lobby.accounts.by_id.values()
        lookalike = replace(account, id="lookalike", name="ꓲan")
        world.store.commit(Changes(accounts={lookalike.id: lookalike}))
        world.crash()
        world = self.world(path=path, seed=1)
        for name in "Ian", "ꓲan":
            self.assertHas(world.logged_in(name, ian.key).latest["account"], name=name)

    def test_names_that_merely_resemble_each_other_are_not(self):
        world = self.world()
        for name in "Al", "AI", "A1", "Marn", "Mam", "Zoe", "Zoë", "Anna", "Анна":
            self.assertHas(world.program(name).last("named"), name=name)


class AddressTests(WorldCase):
    def test_an_ipv4_peer_is_itself_however_it_is_mapped(self):
        for host in "::ffff:192.0.2.7", "0:0:0:0:0:ffff:c000:207", b"::FFFF:C000:0207":
            peer = peer_of(IPv6Address("TCP", host, 1))
            self.assertEqual(address_key(peer), "192.0.2.7")
