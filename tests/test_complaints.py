"""What users of other game, OCR and agent tools have reported, and the tests that show it is not so here."""

import re
from functools import cache
from pathlib import Path

import pytest

COMPLAINTS = {
    "After a reload, the client goes on talking to the old listener": [
        "a_mute_old_socket_is_left_for_the_new_one",
    ],
    "The client gives up before a slow reload ends": [
        "a_step_waits_through_a_long_reload",
        "an_input_cut_off_by_a_reload_is_unknown_and_not_sent_again",
    ],
    "A call whose reply is lost runs again": ["a_lost_reply_buys_once", "a_resend_never_acts_twice"],
    "An editor without the focus times out, and the error is empty": [
        "a_stalled_main_thread_is_named",
        "an_unfocused_editor_that_runs_no_frames_can_be_repaired",
    ],
    "A modal dialog hangs the agent": [
        "a_stalled_main_thread_is_named",
        "a_command_that_timed_out_never_runs_afterwards",
    ],
    "The client connects to another open project": [
        "two_games_of_one_name_are_listed_and_neither_is_picked",
        "identity_is_checked_again_on_reconnecting",
    ],
    "An input that did nothing is reported as a success": [
        "a_button_without_a_handler_is_not_verified",
        "a_key_that_fires_no_action_says_so",
    ],
    "An input just after launch is lost": [
        "a_click_during_start_up_is_refused_and_does_not_vanish_or_come_late",
    ],
    "The game runs on while the model thinks": [
        "a_frozen_run_ends_the_same_however_long_the_model_thinks",
        "the_game_stands_still_for_the_model_and_runs_for_the_tools",
    ],
    "A button under an image counts as hit": [
        "a_button_under_a_transparent_cover_is_refused_and_the_cover_named",
    ],
    "A click misses a control whose pivot is at its edge": [
        "a_click_finds_the_part_of_a_button_that_can_be_hit",
    ],
    "The window's size is taken for the game's": [
        "a_12_pixel_target_is_hit_in_a_letterboxed_scaled_and_downsized_view",
    ],
    "Chinese paths are garbled": ["chinese_labels_templates_and_paths_survive_an_ascii_locale"],
    # Shown with a uGUI overlay. The rig cannot lay out UI Toolkit, which the report was about.
    "A screenshot is taken before the overlay UI is drawn": ["overlay_ui_is_captured_the_right_way_up"],
    "Screenshots fill the model's context": [
        "of_fifty_screenshots_the_model_gets_three_and_4k_ones_are_shrunk"
    ],
    "One parameter without a type makes a provider refuse every request": [
        "every_parameter_has_a_type_outside_strict_mode_too",
    ],
    "Tuples and open objects fail OpenAI's strict mode": ["every_schema_is_plain_in_strict_mode"],
    "A provider refuses an image in a tool's result": [
        "the_playtester_plays_through_each_api",
        "an_image_that_would_be_refused_is_moved",
    ],
    "Another provider refuses a user's message after a tool's result": [
        "a_text_only_playtester_finishes_with_no_message_after_a_tools_result",
    ],
    "The calls of one message race each other": ["actions_and_reads_run_in_the_order_written"],
    "OCR misses a lone digit": [
        "a_lone_digit_is_read",
        "no_number_is_an_error_and_not_zero",
        "absence_needs_four_reads_in_a_row",
    ],
    "OCR drops the spaces between words": ["a_likely_reading_matches_though_it_is_not_the_best"],
    # tests/benchmarks/installs.py also installs on the oldest and the newest Python, and reads text there.
    "OCR does not install on a new Python": ["no_requirement_shuts_out_a_newer_python_that_we_support"],
    "Two builds of OpenCV overwrite each other": [
        "one_distribution_owns_cv2",
        "no_extra_brings_a_second_opencv",
    ],
    "OpenCV does not import without libGL": [
        "the_demo_reads_pixels_and_writes_its_report_without_libgl",
        "the_tools_work_beside_the_users_packages_and_without_opencv",
    ],
}


@cache
def names_of_all_tests():
    sources = (path.read_text("utf-8") for path in Path(__file__).parent.rglob("test_*.py"))
    return {name for source in sources for name in re.findall(r"(?m)^ *(?:async )?def test_(\w+)", source)}


@pytest.mark.parametrize("complaint", COMPLAINTS)
def test_the_tests_that_answer_a_complaint_exist(complaint):
    assert set(COMPLAINTS[complaint]) - names_of_all_tests() == set()
