"""The core of the store's tests, run again in WebKitGTK. That is WebKit, but not Safari or iOS."""

# pytest collects the imported tests, and gives them this folder's fixtures.
# ruff: noqa: F401

import pytest

from e2e.store.test_open import (
    test_a_part_is_ported_on_first_use_and_an_unopened_one_keeps_its_text,
    test_an_old_draft_is_written_back_before_any_edit,
    test_each_failure_has_its_fields_no_save_and_writes_nothing,
)
from e2e.store.test_originals import (
    test_an_original_can_be_restored_and_goes_with_discard_and_clear,
    test_the_notice_of_a_lossy_port_waits_until_it_has_been_seen,
)
from e2e.store.test_storage import (
    test_a_full_storage_at_save_is_a_quota_error_and_a_later_save_works,
    test_a_full_storage_at_write_back_opens_in_memory_and_says_so,
)
from e2e.store.test_tabs import (
    test_a_save_left_by_a_stale_tab_becomes_a_conflict_copy,
    test_a_stale_save_or_removal_is_a_conflict_and_the_other_tabs_text_survives,
    test_four_tabs_count_to_exactly_a_thousand,
    test_saves_from_a_page_that_leaves_at_once_are_there_on_the_next_visit,
)

pytestmark = pytest.mark.slow
