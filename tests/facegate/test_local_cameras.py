from sites import wait_for

from facegate.run import camera_service, recognizer_service
from shared.home import Home
from shared.operations.cameras import revoke_node, save_node
from shared.store.opening import open_store
from shared.store.site import doors


def test_a_removed_camera_leaves_no_settings_behind(tmp_path):
    home = Home(tmp_path)
    with open_store(home) as store, recognizer_service(home), camera_service(home) as cameras:
        staying, leaving = (
            doors.all_nodes(store)[0],
            save_node(store, doors.Node(door=1, name="B"), "test"),
        )
        cameras.keep_up()
        wait_for(lambda: len(list(home.nodes_folder.glob("*/settings"))) == 2)
        revoke_node(store, leaving.id, "test")
        cameras.keep_up()
    assert [folder.name for folder in home.nodes_folder.iterdir()] == [staying.id]
