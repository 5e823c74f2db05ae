package io.shardgate.config;

import io.shardgate.auth.PasswordAuthenticator;
import io.shardgate.error.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;

/** The users that {@code shardgate.security.users} gives, at a start or at a later reading of the configuration. */
public record ConfiguredUsers(List<PasswordAuthenticator.Account> accounts) {
    private static final ConfigurationPropertyName USERS = ConfigurationPropertyName.of("shardgate.security.users");

    /** What may follow a user's name. A variable's underscores become dots, so those may stand for the dashes. */
    private static final Pattern KNOWN_PROPERTY =
            Pattern.compile("password(\\.?hash)?|(roles|tables)(\\.\\d+)?|quota(\\.(rows|bytes)\\.?per\\.?second)?");

    public static ConfiguredUsers in(ConfigurableEnvironment configuration) {
        Map<String, SecurityProperties.Entry> entries = Binder.get(configuration)
                .bind(USERS, Bindable.mapOf(String.class, SecurityProperties.Entry.class))
                .orElseGet(Map::of);
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(configuration)) {
            if (source instanceof IterableConfigurationPropertySource names) {
                names.stream().filter(USERS::isAncestorOf).forEach(ConfiguredUsers::checkIsKnown);
            }
        }
        return new ConfiguredUsers(entries.entrySet().stream()
                .map(entry -> entry.getValue().toAccount(entry.getKey()))
                .toList());
    }

    public Set<String> names() {
        return accounts.stream().map(account -> account.user().name()).collect(Collectors.toSet());
    }

    /** Spring skips a property that it does not know, and a user whose {@code tables} is misspelt would have all. */
    private static void checkIsKnown(ConfigurationPropertyName name) {
        StringBuilder property = new StringBuilder();
        for (int i = USERS.getNumberOfElements() + 1; i < name.getNumberOfElements(); i++) {
            property.append(property.isEmpty() ? "" : ".").append(name.getElement(i, Form.UNIFORM));
        }
        if (!KNOWN_PROPERTY.matcher(property).matches()) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    name + " is no property of a user. A user has password-hash, roles, tables and quota");
        }
    }
}
