package io.shardgate.gateway.peers;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.auth.Quota;
import io.shardgate.auth.TableGrants;
import io.shardgate.auth.User;
import io.shardgate.auth.UserRole;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Each gateway filters its answer by the user that comes with the call. */
class UserInCallTest {
    @Test
    void aUserArrivesWithTheSameGrants() {
        for (TableGrants grants : List.of(
                TableGrants.ALL, TableGrants.parse(List.of()), TableGrants.parse(List.of("web.*", "`a.b`.orders")))) {
            User user = new User("ann", Set.of(UserRole.READ), grants, Quota.NONE);
            assertThat(GatewayCall.JSON.readValue(GatewayCall.JSON.writeValueAsBytes(user), User.class))
                    .isEqualTo(user);
        }
    }
}
