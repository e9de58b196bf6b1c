import pytest

from buildgen._guess.known_wheels import DISTRIBUTIONS, NAMESPACES
from buildgen._guess.wheels import candidates, is_stub, likely, stubs_for, top_modules
from buildgen._wheel_name import normalize

# An import, its distribution, and a hub's other distributions that must not be taken for it.
PROVIDED = [
    ("numpy.linalg.norm", "numpy", ""),
    ("IPython.display", "ipython", ""),
    ("yaml", "pyyaml", "types_pyyaml ruamel_yaml"),
    ("ruamel.yaml.YAML", "ruamel_yaml", "pyyaml ruamel_yaml_clib"),
    ("zope.interface", "zope_interface", "zope zope_event"),
    ("bs4", "beautifulsoup4", "bs4"),
    ("psycopg2", "psycopg2", "psycopg2_binary"),
    ("psycopg2.extras", "psycopg2_binary", ""),
    ("cv2", "opencv_python_headless", ""),
    ("flask.session", "flask", "flask_session"),
    ("tensorflow.io.gfile", "tf_nightly", "tensorflow_io"),
    ("mpl_toolkits.basemap", "basemap", "matplotlib"),
    (
        "google.cloud.storage.Client",
        "google_cloud_storage",
        "google google_cloud google_cloud_core",
    ),
    ("google.cloud.pubsub_v1.types", "google_cloud_pubsub", ""),
    ("google.cloud.vision_v1p3beta1", "google_cloud_vision", ""),
    ("google.cloud.secretmanager_v1", "google_cloud_secret_manager", ""),
    ("google.auth.transport", "google_auth", ""),
    ("google.protobuf.json_format", "protobuf", "google"),
    ("google.api.http_pb2", "googleapis_common_protos", "google_api_core"),
    ("google.api_core.retry", "google_api_core", "googleapis_common_protos"),
    ("azure.keyvault.secrets.aio", "azure_keyvault_secrets", "azure_keyvault"),
    ("opentelemetry.trace", "opentelemetry_api", "opentelemetry_sdk"),
    ("opentelemetry.sdk.trace", "opentelemetry_sdk", "opentelemetry_api"),
    ("airflow.providers.cncf.kubernetes.pod", "apache_airflow_providers_cncf_kubernetes", ""),
    ("airflow.models", "apache_airflow", "apache_airflow_providers_http"),
    ("acme.billing.Invoice", "acme_billing", "acme_search"),
    ("types_aiobotocore_sqs.type_defs", "types_aiobotocore_sqs", "aiobotocore"),
    ("crontab", "python_crontab", ""),
    ("taggit", "django_taggit", ""),
    ("markdownit", "markdownit_py", ""),
    ("mip", "mip_python", ""),
    ("enchant", "pyenchant", ""),
]


@pytest.mark.parametrize(("module", "distribution", "others"), PROVIDED)
def test_an_import_finds_its_distribution(module, distribution, others):
    assert candidates(module, {distribution, *others.split()}) == (distribution,)


@pytest.mark.parametrize(("module", "distribution"), [case[:2] for case in PROVIDED])
def test_top_modules_cover_the_import(module, distribution):
    unversioned = module.lower().replace("_v1p3beta1", "").replace("_v1", "")
    assert any(f"{unversioned}.".startswith(f"{top.lower()}.") for top in top_modules(distribution))


@pytest.mark.parametrize(
    ("module", "available"),
    [
        ("", "py"),
        ("google", "google protobuf"),
        ("google.cloud.spanner", "google google_cloud google_cloud_core"),
        ("google.protobuf", "google"),
        ("azure.storage.queue", "azure azure_storage azure_storage_blob"),
        ("backports.zoneinfo", "backports backports_tarfile"),
        ("airflow.providers.http", "apache_airflow"),
        ("opentelemetry.instrumentation.flask", "opentelemetry_instrumentation"),
        ("mpl_toolkits.basemap", "matplotlib"),
        ("yaml", "types_pyyaml"),
        ("arrow", "pyarrow"),
        ("utils", "python_utils"),
        ("filter", "django_filter"),
        ("test_mock", "pytest_mock"),
    ],
)
def test_a_near_name_is_no_answer(module, available):
    assert candidates(module, available.split()) == ()


def test_alternatives_are_ambiguous():
    both = ("opencv_python", "opencv_python_headless")
    assert candidates("cv2", both) == both


def test_every_listed_alternative_resolves():
    for module, alternatives in DISTRIBUTIONS.items():
        assert module not in NAMESPACES
        for name in map(normalize, alternatives.split()):
            assert candidates(f"{module}.thing", {name}) == (name,)


def test_no_distribution_claims_a_namespace():
    assert top_modules("google_cloud_storage") == ("google.cloud.storage", "google_cloud_storage")
    assert not NAMESPACES & set(top_modules("google_cloud"))


@pytest.mark.parametrize(
    ("module", "suggestion"),
    [
        ("sklearn.svm", "scikit-learn"),
        ("typing_extensions.Self", "typing-extensions"),
        ("requests.auth", "requests"),
        ("google.cloud.pubsub_v1.types", "google-cloud-pubsub"),
        ("airflow.providers.http.hooks", "apache-airflow-providers-http"),
    ],
)
def test_likely(module, suggestion):
    assert likely(module) == suggestion


def test_stubs():
    hub = {"types_pyyaml", "pandas_stubs", "grpc_stubs", "celery_types", "annotated_types"}
    assert stubs_for("pyyaml", hub) == ("types_pyyaml",)
    assert stubs_for("pandas", hub) == ("pandas_stubs",)
    assert stubs_for("grpcio", hub) == ("grpc_stubs",)
    assert stubs_for("numpy", hub) == ()
    assert set(filter(is_stub, hub)) == hub - {"annotated_types"}


def test_normalize():
    assert normalize("Ruamel.-_YAML") == "ruamel_yaml"
