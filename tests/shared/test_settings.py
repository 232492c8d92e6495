import pytest

from shared.errors import Refusal
from shared.home import Home
from shared.settings import TEMPLATE, Broker, Settings, broker_password, read_settings


def settings_of(folder, text):
    home = Home(folder)
    home.settings_file.write_bytes(text.encode())
    return read_settings(home)


def test_the_template_names_every_setting_of_the_broker_and_the_dashboard(tmp_path):
    uncommented = "\n".join(
        line.removeprefix("# ") if " = " in line else line for line in TEMPLATE.splitlines()
    )
    assert settings_of(tmp_path, uncommented).broker.host == "mosquitto.example.org"
    for name in (*Broker.__struct_fields__, *Settings().dashboard.__struct_fields__):
        assert f"\n{name} = " in uncommented


def test_a_relative_path_starts_at_the_home(tmp_path):
    text = '\ufeff[broker]\r\nca_file = "ca.pem"\r\n[dashboard]\r\ncertificate = "/etc/a.pem"\r\n'
    settings = settings_of(tmp_path, text)
    assert settings.broker.ca_file == str(tmp_path / "ca.pem")
    assert (settings.dashboard.certificate, settings.dashboard.private_key) == ("/etc/a.pem", "")


def test_only_a_broker_that_facegate_set_up_gets_the_derived_login(tmp_path):
    assert settings_of(tmp_path, '[broker]\nhost = "a"\ntls = true').broker == Broker("a", 8883, tls=True)
    ours = settings_of(tmp_path, '[broker]\nhost = "a"\n[mosquitto]\nfolder = "m"').broker
    assert ours == Broker("a", 1883, "facegate", broker_password(Home(tmp_path), "facegate"))


def test_a_misspelt_setting_is_named(tmp_path):
    with pytest.raises(Refusal, match="hots"):
        settings_of(tmp_path, '[broker]\nhots = "a"')
