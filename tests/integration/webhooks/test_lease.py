from freezegun import freeze_time

from ceelo_es.store.lease import Lease


def test_one_process_holds_the_lease_until_it_stops_renewing_or_releases_it(api):
    with freeze_time() as time:
        one, other = leases = [Lease(api.store.db, "job", 5) for _ in range(2)]

        def holders_after(seconds, *keepers):
            for _ in range(seconds):
                time.tick(1)
                for lease in keepers:
                    lease.keep()
                assert not (one.is_held and other.is_held)
            return [lease for lease in leases if lease.is_held]

        assert holders_after(1, one, other) == [one]
        assert holders_after(20, other, one) == [one]
        assert holders_after(2, other) == [one]
        assert holders_after(4, other) == [other]
        assert holders_after(10, one, other) == [other]
        one.release()
        assert holders_after(1, one) == [other]
        other.release()
        assert holders_after(1, one) == [one]
