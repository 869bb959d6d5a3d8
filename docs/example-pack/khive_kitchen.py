"""A pack with a kind of its own, a rule for that kind, and two verbs."""

from khive_desktop import Call, EndpointRule, EntityType, InvalidInput, KindHook, Pack, Params, verb


class NeedsServings(KindHook):
    async def prepare_create(self, runtime, args):
        if "serves" not in args:
            raise InvalidInput("a recipe must say how many it serves")
        args["properties"] = {"serves": args.pop("serves")}


class SoupParams(Params):
    name: str
    """What the soup is called."""


@verb("kitchen.add_soup", "Commissive")
async def add_soup(call: Call, params: SoupParams):
    """Adds a soup."""
    return await call.runtime.create_entity(call.token, "recipe", params.name, entity_type="soup")


@verb("kitchen.menu", "Assertive")
async def menu(call: Call, params: Params):
    """Names the recipes."""
    page = await call.registry.dispatch("list", {"kind": "recipe", "limit": 500, "namespace": call.token.namespace})
    return sorted(recipe["name"] for recipe in page["items"])


class Kitchen(Pack):
    name = "kitchen"
    requires = ("kg",)
    entity_kinds = {"recipe": ("dish",)}  # noqa: RUF012
    entity_types = (EntityType("recipe", "soup"),)
    endpoint_rules = (EndpointRule("variant_of", "recipe", "recipe"),)
    kind_hooks = {"recipe": NeedsServings()}  # noqa: RUF012
    handlers = (add_soup, menu)
    open_to_agents = ("kitchen.menu",)
